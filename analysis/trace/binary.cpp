#include "analysis/trace/binary.h"

#include <gelf.h>

#include <memory>

#include "analysis/support/mapped_file.h"

namespace culprit {
namespace {

std::string_view find_section(std::string_view image, std::string_view wanted) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(
      elf_memory(const_cast<char*>(image.data()), image.size()), elf_end);
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf.get(), &names) != 0) return {};
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_PROGBITS) continue;
    const char* name = elf_strptr(elf.get(), names, header.sh_name);
    if (name == nullptr || name != wanted) continue;
    Decoder::require(header.sh_offset <= image.size());
    return image.substr(header.sh_offset, header.sh_size);
  }
  return {};
}

}  // namespace

std::vector<std::uint64_t> add_binary(Program& program, const fs::path& binary) {
  const MappedFile file(binary);
  try {
    return add_unit_section(program, find_section(file.bytes(), unit_section));
  } catch (const Error& error) {
    throw Error("cannot read the graphs in " + binary.string() + ": " + error.what(),
                "Build it again with this version of Culprit.");
  }
}

}  // namespace culprit
