#include "support/Log.h"
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace ksplit {

static spdlog::logger &logger() {
  static spdlog::logger Logger(
      "ksplit", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  return Logger;
}

void setVerbose(bool Verbose) {
  logger().set_pattern("[%T.%e] %v");
  logger().set_level(Verbose ? spdlog::level::debug : spdlog::level::info);
}

void logDetail(const llvm::Twine &Message) {
  if (logger().should_log(spdlog::level::debug))
    logger().log(spdlog::level::debug, Message.str());
}

} // namespace ksplit
