// Enrols one person, and names each face of another photo.

#include <likeness/engine.h>

#include <iostream>
#include <span>

int main(int argc, char** argv) {
  const std::span arguments(argv, argc);
  if (arguments.size() != 4) {
    std::cerr << "usage: identify NAME THEIR_PHOTO OTHER_PHOTO\n";
    return 2;
  }
  try {
    // With {.gallery = "staff.db"}, they would be kept.
    likeness::Engine engine({.in_memory = true});
    engine.Enroll(arguments[1], {arguments[2]});
    for (const likeness::Identification& face : engine.Identify(arguments[3]))
      std::cout << (face.person ? face.person->name : "unknown") << '\n';
    return 0;
  } catch (const likeness::Error& error) {
    std::cerr << likeness::ToString(error.code()) << ": " << error.what() << '\n';
    return 2;
  }
}
