#include <format>

#include "bindings.h"

namespace likeness::python {
namespace {

std::optional<bool> IsLive(const auto& result) {
  return result.liveness.transform([](const Liveness& liveness) { return liveness.live; });
}

std::tuple<int, int, int, int> BoxOf(const Face& face) { return ToJson(face).at("box"); }

// With to_dict, and a repr that shows the same.
template <class Result>
nb::class_<Result> Described(nb::module_& module, const char* name, const char* help,
                             Json (*to_json)(const Result&)) {
  return nb::class_<Result>(module, name, help)
      .def(
          "to_dict", [=](const Result& result) { return ToRecord(to_json(result)); },
          "As the command line's --json gives it.")
      .def("__repr__", [=](const Result& result) {
        Json object = to_json(result);
        object.erase("embedding");
        return std::format("{}({})", name, nb::repr(ToRecord(object)).c_str());
      });
}

template <class Result>
void AddDecision(nb::class_<Result>& type) {
  type.def_ro("score", &Result::score, "Higher is more alike.")
      .def_prop_ro("threshold", [](const Result& result) { return result.threshold.score; })
      .def_prop_ro("false_accept_rate",
                   [](const Result& result) { return result.threshold.false_accept_rate; })
      .def_prop_ro("reason", [](const Result& result) { return ToString(result.reason); })
      .def_prop_ro("live", IsLive<Result>, "None unless liveness was checked.");
}

Json VerificationRecord(const Verification& result) {
  Json object = ToJson(result, {});
  object.erase("model");
  return object;
}

}  // namespace

Record ToRecord(const Json& object) {
  return nb::cast<Record>(nb::module_::import_("json").attr("loads")(Dump(object)));
}

void BindResults(nb::module_& module) {
  constexpr const char* kBox = "x, y, width and height, in the upright photo.";
  Described<Face>(module, "Face", "A face that was found.", DetectedJson)
      .def_prop_ro("box", BoxOf, kBox)
      .def_prop_ro(
          "landmarks",
          [](const Face& face) {
            return DetectedJson(face).at("landmarks").get<std::vector<std::pair<double, double>>>();
          })
      .def_ro("confidence", &Face::confidence);

  Described<EmbeddedFace>(module, "EmbeddedFace", "A face and its embedding.", ToJson)
      .def_prop_ro(
          "box", [](const EmbeddedFace& face) { return BoxOf(face.face); }, kBox)
      .def_prop_ro("embedding", [](const EmbeddedFace& face) {
        return nb::ndarray<nb::numpy, const float, nb::ndim<1>>(face.embedding.data(),
                                                                {face.embedding.size()});
      });

  Described<Person>(module, "Person", "Someone who is enrolled.", ToJson)
      .def_ro("id", &Person::id)
      .def_ro("name", &Person::name)
      .def_ro("samples", &Person::samples)
      .def_prop_ro("suspended", [](const Person& person) {
        return person.access.suspension != Suspension::kNone;
      });

  auto verification = Described<Verification>(
      module, "Verification", "Whether two faces are one person. It is true if they are.",
      VerificationRecord);
  verification.def_ro("match", &Verification::match)
      .def("__bool__", [](const Verification& result) { return result.match; });
  AddDecision(verification);

  auto identification = Described<Identification>(
      module, "Identification", "Who a face is. It is true if that is known.", ToJson);
  identification.def_ro("person", &Identification::person, "None for an unknown face.")
      .def_prop_ro(
          "name",
          [](const Identification& result) {
            return result.person.transform([](const Person& person) { return person.name; });
          })
      .def_prop_ro(
          "box", [](const Identification& result) { return BoxOf(result.face); }, kBox)
      .def("__bool__", [](const Identification& result) { return result.person.has_value(); });
  AddDecision(identification);
}

}  // namespace likeness::python
