// One line of a result file: a flat JSON object.
// lib/measure/validate/Results.cpp reads them.
#ifndef KSPLIT_MEASURE_CHECKER_RECORD_H
#define KSPLIT_MEASURE_CHECKER_RECORD_H

#include <cstdint>
#include <string>

namespace ksplit::checker {

class Record {
public:
  Record(const std::string &Event, const std::string &Kernel,
         const std::string &Token)
      : Fields("\"event\":" + quote(Event)) {
    add("kernel", Kernel).add("token", Token);
  }

  Record &add(const std::string &Key, const std::string &Value) {
    Fields += "," + quote(Key) + ":" + quote(Value);
    return *this;
  }
  /// Only integers: the program's locale may have a decimal comma.
  Record &add(const std::string &Key, uint64_t Value) {
    Fields += "," + quote(Key) + ":" + std::to_string(Value);
    return *this;
  }

  std::string line() const { return "{" + Fields + "}\n"; }

private:
  static std::string quote(const std::string &Text) {
    std::string Quoted = "\"";
    for (char Character : Text) {
      if (Character == '"' || Character == '\\')
        Quoted += '\\';
      Quoted += static_cast<unsigned char>(Character) < ' ' ? ' ' : Character;
    }
    return Quoted + "\"";
  }

  std::string Fields;
};

using Reporter = void (*)(const Record &);

} // namespace ksplit::checker

#endif
