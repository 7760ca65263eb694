#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "http/message.h"
#include "likeness/photo.h"

namespace likeness::server {

// What a request gives, by name, whether in its query, a form or a JSON object. A null counts as
// not given. Each call throws kInvalidArgument for a value that does not fit, or is given twice.
class Fields {
 public:
  // A body that is neither JSON nor a form is the photo called `bare`, if that is not empty.
  Fields(const std::string& query, http::Body body, const std::string& bare, int most_megapixels);

  [[nodiscard]] std::vector<std::string> Names() const;
  [[nodiscard]] bool Has(const std::string& name) const;

  [[nodiscard]] std::optional<std::string> Text(const std::string& name) const;
  [[nodiscard]] std::string Need(const std::string& name) const;
  [[nodiscard]] std::optional<bool> Flag(const std::string& name) const;
  [[nodiscard]] std::optional<double> Number(const std::string& name, double least,
                                             double most) const;
  [[nodiscard]] std::optional<std::int64_t> Whole(const std::string& name, std::int64_t least,
                                                  std::int64_t most) const;
  // A JSON list, or text with commas.
  [[nodiscard]] std::optional<std::vector<std::string>> List(const std::string& name) const;

  // Files, or base64 text in JSON. `faces` names a field with a face's number for each.
  [[nodiscard]] std::vector<Photo> Photos(const std::string& name,
                                          const std::string& faces = {}) const;
  [[nodiscard]] Photo OnePhoto(const std::string& name, const std::string& face = {}) const;

  // Null unless the body is JSON.
  [[nodiscard]] const nlohmann::json& json() const { return json_; }

 private:
  [[nodiscard]] const nlohmann::json* InJson(const std::string& name) const;

  std::vector<http::Part> parts_;
  nlohmann::json json_;
  int most_megapixels_;
};

}  // namespace likeness::server
