#include <truefold/detail/store/format.hpp>
#include <truefold/detail/utility/host_memory.hpp>

#include <algorithm>

namespace truefold::detail {
namespace {

constexpr std::string_view magic = "truefold";
constexpr std::uint32_t version = 1;
constexpr std::size_t size_offset = magic.size() + sizeof(version);
constexpr std::size_t frame_bytes = size_offset + sizeof(std::uint64_t) + sizeof(std::uint32_t);

constexpr auto crc_table = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
    table.at(byte) = byte;
    for (int bit = 0; bit < 8; ++bit) {
      table.at(byte) = table.at(byte) >> 1U ^ (table.at(byte) & 1U) * 0xedb88320U;
    }
  }
  return table;
}();

/// That of zlib, on which the library does not depend.
std::uint32_t crc32(std::span<const std::byte> bytes) {
  std::uint32_t crc = ~0U;
  for (const std::byte byte : bytes) {
    crc = crc >> 8U ^ crc_table.at((crc ^ std::to_integer<std::uint32_t>(byte)) & 0xffU);
  }
  return ~crc;
}

std::uint64_t word_in(std::span<const std::byte> bytes) {
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    word |= std::to_integer<std::uint64_t>(bytes[i]) << 8 * i;
  }
  return word;
}

void write_word(std::span<std::byte> bytes, std::uint64_t word) {
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<std::byte>(word >> 8 * i);
  }
}

Heading heading_of_total(int parts) {
  return {parts == 1 ? "ExactAccumulator of real numbers" : "ExactAccumulator of complex numbers"};
}

} // namespace

SavedWriter::SavedWriter(const Heading& heading) {
  bytes(magic.data(), magic.size());
  number(version);
  number(std::uint64_t{0});
  number(static_cast<std::uint32_t>(heading.description.size()));
  bytes(heading.description.data(), heading.description.size());
  number(static_cast<std::uint8_t>(heading.extents.size()));
  for (const std::int64_t extent : heading.extents) {
    count(extent);
  }
  count(heading.steps);
}

void SavedWriter::put(std::uint64_t word, int size) {
  bytes_.resize(bytes_.size() + size);
  write_word(std::span(bytes_).last(size), word);
}

void SavedWriter::bytes(const void* data, std::size_t size) {
  bytes_.resize(bytes_.size() + size);
  std::copy_n(static_cast<const std::byte*>(data), size, std::span(bytes_).last(size).begin());
}

void SavedWriter::digits(const StoredDigits& own) {
  auto end = static_cast<int>(own.digits.size());
  while (end > 0 && own.digits[end - 1] == 0) {
    --end;
  }
  int first = 0;
  while (first < end && own.digits[first] == 0) {
    ++first;
  }
  number(static_cast<std::int16_t>(own.exponent + 32 * first));
  number(static_cast<std::uint8_t>(end - first));
  for (; first < end; ++first) {
    number(static_cast<std::int32_t>(own.digits[first]));
  }
}

std::vector<std::byte> SavedWriter::finish() && {
  write_word(std::span(bytes_).subspan(size_offset, sizeof(std::uint64_t)),
             bytes_.size() + sizeof(std::uint32_t));
  number(crc32(bytes_));
  return std::move(bytes_);
}

SavedReader::SavedReader(const char* call, std::span<const std::byte> saved)
    : call_(call), rest_(saved) {
  const std::string size = std::to_string(saved.size());
  const std::size_t shown = std::min(saved.size(), magic.size());
  if (!std::ranges::equal(saved.first(shown), std::as_bytes(std::span(magic)).first(shown))) {
    reject(call, "these bytes were not saved by truefold, or their start is damaged");
  }
  if (saved.size() < frame_bytes) {
    reject(call, "the saved bytes are cut short: there are only " + size);
  }
  next(magic.size());
  if (const std::uint64_t own = take(sizeof(version)); own != version) {
    reject(call,
           "the saved bytes have format version " + std::to_string(own) +
               ", and this release reads version 1: they are from a newer release, or damaged");
  }
  if (const std::uint64_t whole = take(sizeof(std::uint64_t)); whole != saved.size()) {
    reject(call, std::string("the saved bytes are ") +
                     (whole > saved.size() ? "cut short" : "followed by others") +
                     ", or damaged: there are " + size + ", and their heading says " +
                     std::to_string(whole));
  }
  constexpr std::size_t crc_bytes = sizeof(std::uint32_t);
  if (crc32(saved.first(saved.size() - crc_bytes)) != word_in(saved.last(crc_bytes))) {
    reject(call, "the saved bytes are damaged: their checksum is wrong");
  }
  rest_ = rest_.first(rest_.size() - crc_bytes);

  const std::span text = next(take(sizeof(std::uint32_t)));
  heading_.description.assign(reinterpret_cast<const char*>(text.data()), text.size());
  if (std::ranges::any_of(text, [](std::byte letter) { return letter < std::byte{' '}; })) {
    malformed("the description is not text");
  }
  const std::uint64_t rank = take(1);
  if (rank > max_rank) {
    malformed("the rank is over 8");
  }
  // A state takes a byte at least.
  double states = 1;
  for (std::uint64_t axis = 0; axis < rank; ++axis) {
    std::int64_t extent = 0;
    count(extent);
    heading_.extents.push_back(extent);
    states *= static_cast<double>(std::max<std::int64_t>(extent, 0));
    states = std::min(states, 0x1p63);
  }
  count(heading_.steps);
  if (heading_.steps < 0 || std::ranges::any_of(heading_.extents, [](auto n) { return n < 0; })) {
    malformed("an extent or the number of steps is negative");
  }
  if (states > static_cast<double>(rest_.size())) {
    malformed("they end before their last state");
  }
}

void SavedReader::expect(const std::string& description) const {
  if (heading_.description != description) {
    reject(call_, "the saved bytes hold another reduction: " + heading_.description + ", not " +
                      description);
  }
}

std::span<const std::byte> SavedReader::next(std::size_t size) {
  if (size > rest_.size()) {
    malformed("they end before their last state");
  }
  return std::exchange(rest_, rest_.subspan(size)).first(size);
}

std::uint64_t SavedReader::take(int size) { return word_in(next(size)); }

unsigned SavedReader::flags(unsigned bits, unsigned most) const {
  if (bits > most) {
    malformed("a flag is unknown");
  }
  return bits;
}

void SavedReader::count(std::int64_t& value) {
  number(value);
  if (constexpr std::int64_t most = std::int64_t{1} << 60; value > most || value < -most) {
    malformed("a count is beyond 2^60");
  }
}

void SavedReader::bytes(void* data, std::size_t size) {
  std::ranges::copy(next(size), static_cast<std::byte*>(data));
}

void SavedReader::digits(const StoredDigits& own) {
  const int shift = static_cast<std::int16_t>(take(2)) - own.exponent;
  const std::uint64_t length = take(1);
  if (shift < 0 || shift % 32 != 0 || shift / 32 + length > own.digits.size()) {
    malformed("an exact sum's digits are out of place");
  }
  for (std::int64_t& digit : own.digits.subspan(shift / 32, length)) {
    digit = static_cast<std::int32_t>(take(4));
  }
}

void SavedReader::finish() const {
  if (!rest_.empty()) {
    malformed("they go on after their last state");
  }
}

void SavedReader::malformed(const char* what) const {
  reject(call_, std::string("the saved bytes are malformed: ") + what);
}

template <int Parts> std::vector<std::byte> save_total(const char* call, ExactTotal<Parts> total) {
  std::vector<std::byte> saved;
  naming_bad_alloc(call, [&] {
    SavedWriter writer(heading_of_total(Parts));
    for (auto& part : total.parts) {
      transfer(writer, part);
    }
    saved = std::move(writer).finish();
  });
  return saved;
}

template <int Parts>
ExactTotal<Parts> load_total(const char* call, std::span<const std::byte> saved) {
  SavedReader reader(call, saved);
  reader.expect(heading_of_total(Parts).description);
  if (reader.heading().extents.size() > 0 || reader.heading().steps != 0) {
    reader.malformed("an accumulator has neither extents nor steps");
  }
  ExactTotal<Parts> total{};
  for (auto& part : total.parts) {
    transfer(reader, part);
  }
  reader.finish();
  return total;
}

template std::vector<std::byte> save_total(const char*, ExactTotal<1>);
template std::vector<std::byte> save_total(const char*, ExactTotal<2>);
template ExactTotal<1> load_total(const char*, std::span<const std::byte>);
template ExactTotal<2> load_total(const char*, std::span<const std::byte>);

} // namespace truefold::detail
