#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "takt/size.hpp"

namespace takt {

// Throws InputError if the file cannot be read or is larger than `limit`.
std::string read_file(const std::filesystem::path& file, Bytes limit);

// Replaces the file in one step, so that a crash leaves the old contents or the new.
// Throws InputError if it cannot.
void write_file(const std::filesystem::path& file, std::string_view contents);

// Throws as write_file would, and changes nothing: to be called before long work.
void check_writable(const std::filesystem::path& file);

}  // namespace takt
