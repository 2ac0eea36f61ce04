#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "spec/keys.hpp"
#include "spec/limits.hpp"
#include "spec/power_map.hpp"
#include "spec/readers.hpp"
#include "takt/devices.hpp"
#include "takt/files.hpp"
#include "takt/platform_fields.hpp"
#include "takt/text.hpp"

namespace takt::spec {
namespace {

namespace fs = std::filesystem;

// Some figures are safe rounded up and others rounded down, so none is rounded.
void read(const Value& value, Duration& time) {
  time = value.time(Round::up);
  if (time != value.time(Round::down)) value.fail("must be a whole number of nanoseconds");
}
void read(const Value& value, std::optional<Duration>& checkpoint) {
  checkpoint = read_checkpoint(value);
}
void read(const Value& value, Bytes& size) {
  size = value.parsed(parse_bytes);
}
void read(const Value& value, Bandwidth& bandwidth) {
  bandwidth = value.parsed(parse_bandwidth);
}
void read(const Value& value, int& count) {
  count = value.small_integer(0, INT_MAX);
}
void read(const Value& value, double& number) {
  number = value.number();
}
void read(const Value& value, bool& flag) {
  flag = value.flag();
}
void read(const Value& value, std::string& text) {
  text = value.text();
}
void read(const Value& value, Basis& basis) {
  basis = value.word<Basis>();
}

std::vector<std::string_view> figures_and(Keys own) {
  std::vector<std::string_view> keys(own.begin(), own.end());
  for (const PlatformField& field : platform_fields()) keys.push_back(field.key);
  keys.emplace_back("power");
  return keys;
}

std::string no_such_platform(const std::string& name, const fs::path& file) {
  const auto presets = preset_platform_names();
  return fmt::format("{} is not one of {}, and there is no file {}{}", in_quotes(name),
                     fmt::join(presets, ", "), printable(file.string()), suggestion(name, presets));
}

Platform from_value(const Value& value, const fs::path& folder, int bases);

// A figure that is left out of a measured platform would silently be zero.
void require_every_figure(const Fields& fields) {
  for (const PlatformField& field : platform_fields()) {
    if (std::holds_alternative<std::string Platform::*>(field.member)) continue;
    if (fields.find(field.key)) continue;
    fail(fields.node(), fmt::format("a measured platform needs '{}', or a 'base' to take it from; "
                                    "takt calibrate writes a whole one",
                                    field.key));
  }
}

// `base` with the figures that the maps give, of which a later one wins. It keeps its name.
Platform changed(const Platform& base, std::initializer_list<const Fields*> maps) {
  Platform platform = base;
  bool gives_basis = false;
  for (const Fields* fields : maps) {
    for (const PlatformField& field : platform_fields()) {
      const auto value = fields->find(field.key);
      if (value) std::visit([&](auto member) { read(*value, platform.*member); }, field.member);
    }
    gives_basis = gives_basis || fields->find("basis");
  }
  if (platform.neighbours > 0 && std::min(platform.time_slice, platform.own_slice) == Duration{}) {
    fail(std::data(maps)[maps.size() - 1]->node(),
         "a platform with neighbours needs a time_slice and an own_slice above zero");
  }
  platform.name = base.name;
  if (!gives_basis && base.basis == Basis::ideal && platform != base) {
    platform.basis = Basis::assumed;
  }
  platform.power = inherited_power(base, platform.card);
  for (const Fields* fields : maps) {
    if (const auto value = fields->find("power"))
      platform.power = read_power(*value, platform.power);
  }
  return platform;
}

double read_speed(const Value& value) {
  const double speed = value.number();
  if (speed < 1 / limits::speed || speed > limits::speed) {
    value.fail(fmt::format("must be from {} to {}", 1 / limits::speed, limits::speed));
  }
  return speed;
}

// Each starts from its own base or else the platform's. The figures beside `devices` apply to all.
std::vector<Platform> read_devices(const Fields& whole, const Platform& base,
                                   const fs::path& folder, int bases) {
  std::vector<Platform> devices;
  Names names("device");
  for (const Value& item : whole.require("devices").list(1, max_devices)) {
    const Fields fields(*item.node, "a device", figures_and(device_keys));
    const auto own_base = fields.find("base");
    const Platform start = own_base ? from_value(*own_base, folder, bases + 1) : base;
    if (!start.devices.empty()) item.fail("a device's base must be a platform of one GPU");
    Platform device = changed(start, {&whole, &fields});
    if (!own_base && !whole.find("base") && device.basis == Basis::measured) {
      require_every_figure(fields);
    }
    device.name = fields.require("name").name();
    names.add(device.name, *item.node);
    if (const auto value = fields.find("speed")) device.speed = read_speed(*value);
    const auto ordinal = fields.find("ordinal");
    device.ordinal =
        ordinal ? ordinal->small_integer(0, limits::ordinal) : static_cast<int>(devices.size());
    if (std::ranges::count(devices, device.ordinal, &Platform::ordinal) > 0) {
      item.fail(fmt::format("two devices have the ordinal {}", device.ordinal));
    }
    devices.push_back(std::move(device));
  }
  return devices;
}

Platform of_several(const Fields& fields, const Platform& base, const fs::path& folder, int bases) {
  std::vector<Platform> devices = base.devices;
  for (Platform& device : devices) device = changed(device, {&fields});
  if (fields.find("devices")) devices = read_devices(fields, base, folder, bases);
  const auto link = fields.find("link_bandwidth");
  Platform platform =
      platform_with(std::move(devices), link ? link->parsed(parse_bandwidth) : base.link_bandwidth);
  if (const auto name = fields.find("name")) platform.name = name->text();
  return platform;
}

// `name` is for a platform that gives none itself; if it is empty, one is made from the base's.
Platform from_map(const YamlNode& map, const fs::path& folder, const std::string& name, int bases) {
  check_version(map);
  const Fields fields(map, "a platform", figures_and(platform_keys));
  const auto base_value = fields.find("base");
  const Platform base = base_value ? from_value(*base_value, folder, bases + 1) : Platform{};
  if (fields.find("devices") || !base.devices.empty()) {
    return of_several(fields, base, folder, bases);
  }
  fields.refuse({"link_bandwidth"}, "without 'devices'");
  Platform platform = changed(base, {&fields});
  if (!base_value && platform.basis == Basis::measured) require_every_figure(fields);
  if (platform != base) platform.name = name.empty() ? base.name + " (modified)" : name;
  if (const auto own = fields.find("name")) platform.name = own->text();
  return platform;
}

Platform from_file(const fs::path& file, int bases) {
  const YamlFile yaml(read_file(file, limits::file_size), printable(file.string()));
  return from_map(platform_document(yaml), file.parent_path(), printable(file.stem().string()),
                  bases);
}

Platform from_value(const Value& value, const fs::path& folder, int bases) {
  if (bases > limits::platform_bases) {
    value.fail(fmt::format("more than {} platforms are based on each other; is there a cycle?",
                           limits::platform_bases));
  }
  if (value.node->kind == YamlNode::Kind::map) return from_map(*value.node, folder, "", bases);
  if (const auto preset = preset_platform(value.name())) return *preset;
  const fs::path file = folder / value.name();
  std::error_code error;
  if (!fs::is_regular_file(file, error)) value.fail(no_such_platform(value.name(), file));
  return from_file(file, bases);
}

}  // namespace

std::optional<Duration> read_checkpoint(const Value& value) {
  if (value.text() == "none") return std::nullopt;
  return value.time(Round::up);
}

std::size_t read_device(const Value& name, const Platform& platform) {
  if (platform.devices.empty()) {
    name.fail(fmt::format("the platform {} lists no 'devices'", in_quotes(platform.name)));
  }
  Names names("device");
  for (const Platform& device : platform.devices) names.add(device.name, *name.node);
  return names.index_of(name);
}

const YamlNode& platform_document(const YamlFile& yaml) {
  if (yaml.documents().size() > 1) fail(*yaml.documents()[1], "a platform file has one document");
  return *yaml.documents().front();
}

Platform read_platform(const Value& value, const fs::path& folder) {
  return from_value(value, folder, 0);
}

}  // namespace takt::spec

namespace takt {

Platform load_platform(const std::string& name_or_path) {
  if (const auto preset = preset_platform(name_or_path)) return *preset;
  std::error_code error;
  if (!std::filesystem::exists(name_or_path, error)) {
    throw InputError("platform: " + spec::no_such_platform(name_or_path, name_or_path));
  }
  return spec::from_file(name_or_path, 0);
}

}  // namespace takt
