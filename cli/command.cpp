#include "command.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "takt/executor.hpp"
#include "takt/units.hpp"
#include "takt/version.hpp"

namespace takt::cli {
namespace {

CLI::Option* finish(CLI::Option* option) {
  return option->required(option->get_positional());
}

Exit report(const std::exception& error, Exit status) {
  std::fflush(stdout);
  fmt::print(stderr, "takt: {}\n", error.what());
  return status;
}

}  // namespace

void Arguments::flag(const std::string& names, bool& value, const std::string& help) {
  app_.add_flag(names, value, help);
}

void Arguments::option(const std::string& names, std::string& value, const std::string& help) {
  finish(app_.add_option(names, value, help)->capture_default_str());
}

void Arguments::option(const std::string& names, std::vector<std::string>& values,
                       const std::string& help) {
  CLI::Option* option = finish(app_.add_option(names, values, help));
  option->allow_extra_args(option->get_positional());
}

void Arguments::option(const std::string& names, std::uint64_t& value, const std::string& help) {
  finish(app_.add_option(names, value, help)
             ->capture_default_str()
             ->check(CLI::NonNegativeNumber.description("")));
}

void Arguments::option(const std::string& names, int& value, const std::string& help) {
  finish(app_.add_option(names, value, help)
             ->capture_default_str()
             ->check(CLI::Range(0, INT32_MAX).description("")));
}

void Arguments::option(const std::string& names, double& value, const std::string& help) {
  finish(app_.add_option(names, value, help)->capture_default_str());
}

void Arguments::option(const std::string& names, Duration& value, const std::string& help) {
  const auto parse = [&value, names](const std::string& text) {
    try {
      value = parse_duration(text);
      if (value == Duration{}) throw InputError("the time must be above zero");
    } catch (const InputError& error) {
      throw CLI::ValidationError(names, error.what());
    }
  };
  CLI::Option* option = app_.add_option_function<std::string>(names, parse, help);
  if (value != Duration{}) option->default_str(to_text(value));
  finish(option->type_name("TIME"));
}

void Arguments::chance(const std::string& names, double& value, const std::string& help) {
  finish(app_.add_option(names, value, help)->check(CLI::Range(0.0, 1.0)));
}

void Arguments::choice(const std::string& names, std::string& value,
                       const std::vector<std::string>& allowed, const std::string& help) {
  finish(app_.add_option(names, value, help)->capture_default_str()->check(CLI::IsMember(allowed)));
}

Exit run_program(const std::vector<Command>& commands, int argc, char** argv) {
  CLI::App app("Response-time bounds for periodic GPU jobs, and an executor that keeps them.",
               "takt");
  app.set_version_flag("--version", fmt::format("takt {}", version()));
  app.require_subcommand(0, 1);
  app.footer(
      "Exit status: 0 all is well, 1 a deadline or bound fails, 2 bad input, 3 no usable GPU.");

  std::vector<std::function<Exit()>> actions;
  actions.reserve(commands.size());
  for (const Command& command : commands) {
    Arguments arguments(*app.add_subcommand(command.name, command.summary));
    actions.push_back(command.declare(arguments));
  }
  try {
    app.parse(argc, argv);
    for (std::size_t i = 0; i < commands.size(); ++i) {
      if (!app.got_subcommand(commands[i].name)) continue;
      const Exit status = actions[i]();
      if (std::fflush(stdout) != 0) throw InputError("cannot write to standard output");
      return status;
    }
    fmt::print(stderr, "{}", app.help());
    return Exit::bad_input;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Exit::ok : Exit::bad_input;
  } catch (const NoGpuError& error) {
    fmt::print(
        stderr,
        "takt: no usable GPU: {}.\n`takt simulate` runs a task set in virtual time, with no GPU.\n",
        error.what());
    return Exit::no_gpu;
  } catch (const RunError& error) {
    return report(error, Exit::no_gpu);
  } catch (const std::exception& error) {
    return report(error, Exit::bad_input);
  }
}

}  // namespace takt::cli
