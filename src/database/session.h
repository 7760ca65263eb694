#pragma once

#include <libpq-fe.h>

#include <map>
#include <memory>
#include <string>

#include "database/database.h"

namespace likeness {

// One connection to PostgreSQL. No call waits for a silent server for longer than its `patience`.
class Session {
 public:
  Session(const std::string& address, Patience patience);

  // As in Database.
  void Run(const std::string& sql, std::span<const Value> values, const Database::Visit& visit,
           Patience patience);
  void Script(const std::string& sql, Patience patience);

  // Rolls back any transaction. False if it is then not fit for another.
  [[nodiscard]] bool Rest(Patience patience);
  // Whether the server has said anything unasked, such as that it is closing.
  [[nodiscard]] bool HasNews() const;
  // Takes in notifications. False once the connection is lost.
  bool Drain();
  [[nodiscard]] int socket() const { return PQsocket(connection_.get()); }

 private:
  void Finish(int sent, const Database::Visit& visit, Patience patience);
  void Wait(int events, Patience patience);
  [[noreturn]] void Lose(const std::string& why);
  [[nodiscard]] Error Explain(const PGresult* result) const;

  std::string name_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_ = {nullptr, PQfinish};
  std::map<std::string, std::string> prepared_;  // Names, by the parameters' types and the SQL.
};

}  // namespace likeness
