#include "model/api_server/formats.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <map>

#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

using Text = std::string_view;

constexpr Text decimalDigits = "0123456789";

bool consistsOf(Text text, Text characters) {
  return !text.empty() && text.find_first_not_of(characters) == Text::npos;
}

bool isLowerOrDigit(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
}

bool isLetterOrDigit(char letter) {
  return isLowerOrDigit(letter) || (letter >= 'A' && letter <= 'Z');
}

bool hasOnly(Text text, bool (*isPlain)(char), Text punctuation) {
  return std::ranges::all_of(
      text, [&](char letter) { return isPlain(letter) || punctuation.find(letter) != Text::npos; });
}

/// Returns whether the text consists of plain characters and punctuation, with a plain character at
/// each end.
bool isWordOf(Text text, std::size_t longest, bool (*isPlain)(char), Text punctuation) {
  return !text.empty() && text.size() <= longest && isPlain(text.front()) && isPlain(text.back()) &&
         hasOnly(text, isPlain, punctuation);
}

bool isNumberIn(Text text, int least, int most) {
  const auto number = consistsOf(text, decimalDigits) ? parseInteger(text) : std::nullopt;
  return number && number->whole() >= least && number->whole() <= most;
}

bool isPortName(Text text) {
  return isWordOf(text, 15, isLowerOrDigit, "-") && text.find("--") == Text::npos &&
         !consistsOf(text, "-0123456789");
}

bool isPort(const Value& port) {
  if (port.shape() == Value::Shape::String) return isPortName(port.text());
  return port.number() >= Number::of(1) && port.number() <= Number::of(65535);
}

bool isCountOrPercentUpTo(const Value& value, int mostPercent) {
  if (value.shape() != Value::Shape::String) return value.number() >= Number{};
  const Text text = value.text();
  return text.ends_with('%') && isNumberIn(text.substr(0, text.size() - 1), 0, mostPercent);
}

bool hasNoBackstep(Text path) {
  return std::ranges::count(splitOn(path, '/'), "..") == 0;
}

bool isRelativePath(Text path) {
  return !path.starts_with('/') && hasNoBackstep(path);
}

bool isIpAddress(Text text) {
  const std::vector<std::string> parts = splitOn(text, '.');
  const auto isByte = [](Text part) { return isNumberIn(part, 0, 255); };
  in6_addr address{};
  return (parts.size() == 4 && std::ranges::all_of(parts, isByte)) ||
         inet_pton(AF_INET6, std::string(text).c_str(), &address) == 1;
}

bool isCidr(Text text) {
  const std::vector<std::string> parts = splitOn(boost::trim_copy(std::string(text)), '/');
  return parts.size() == 2 && isIpAddress(parts[0]) &&
         isNumberIn(parts[1], 0, text.find(':') == Text::npos ? 32 : 128);
}

bool isConfigKey(Text text) {
  return text.size() <= 253 && hasOnly(text, isLetterOrDigit, "-_.") && text != "." &&
         !text.starts_with("..");
}

bool isEnvName(Text text) {
  return std::ranges::all_of(
      text, [](char letter) { return letter >= ' ' && letter <= '~' && letter != '='; });
}

bool isFinalizer(Text text) {
  return isQualifiedName(text) && (text.find('/') != Text::npos || text == "kubernetes" ||
                                   text == "orphan" || text == "foregroundDeletion");
}

bool isCaselessName(Text text) {
  return isQualifiedName(boost::to_lower_copy(std::string(text)));
}

/// Returns whether the downward API offers the field, as an environment variable or as a file.
bool isDownwardField(Text text) {
  for (const Text map : {"metadata.labels['", "metadata.annotations['"}) {
    if (text.starts_with(map) && text.size() > map.size() + 2 && text.ends_with("']"))
      return isCaselessName(text.substr(map.size(), text.size() - map.size() - 2));
  }
  constexpr std::array<Text, 12> fields{
      "metadata.name",        "metadata.namespace", "metadata.uid", "metadata.labels",
      "metadata.annotations", "spec.nodeName",      "spec.host",    "spec.serviceAccountName",
      "status.hostIP",        "status.hostIPs",     "status.podIP", "status.podIPs"};
  return std::ranges::count(fields, text) > 0;
}

bool isDownwardResource(Text text) {
  const Text name = text.substr(text.find('.') + 1);
  return (text.starts_with("limits.") || text.starts_with("requests.")) &&
         (name == "cpu" || name == "memory" || name == "ephemeral-storage" ||
          name.starts_with("hugepages-"));
}

struct CronField {
  int least;
  int most;
  /// The three-letter names of the field's values, in order and separated by spaces.
  Text names = {};

  std::optional<std::int64_t> valueOf(const std::string& text) const {
    if (isNumberIn(text, least, most)) return parseInteger(text).value().whole();
    const std::size_t at = names.find(boost::to_lower_copy(text));
    if (text.size() != 3 || at == Text::npos || at % 4 != 0) return std::nullopt;
    return least + static_cast<std::int64_t>(at / 4);
  }

  bool accepts(const std::string& term) const {
    if (term.empty()) return true;
    const std::vector<std::string> stepped = splitOn(term, '/');
    if (stepped.size() > 2 || (stepped.size() == 2 && !isNumberIn(stepped[1], 1, INT32_MAX)))
      return false;
    const std::vector<std::string> ends = splitOn(stepped[0], '-');
    if (ends[0] == "*" || ends[0] == "?") return true;
    return ends.size() <= 2 && valueOf(ends[0]) && valueOf(ends[0]) <= valueOf(ends.back());
  }
};

bool isSchedule(Text text) {
  constexpr std::array<Text, 7> words{"@yearly", "@annually", "@monthly", "@weekly",
                                      "@daily",  "@midnight", "@hourly"};
  if (text.starts_with("@every ") || std::ranges::count(words, text) > 0) return true;
  const std::array<CronField, 5> fields{{{0, 59},
                                         {0, 23},
                                         {1, 31},
                                         {1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
                                         {0, 6, "sun mon tue wed thu fri sat"}}};
  std::vector<std::string> parts =
      splitOn(boost::replace_all_copy(boost::trim_copy(std::string(text)), "\t", " "), ' ');
  std::erase(parts, "");
  return std::ranges::equal(parts, fields, [](const std::string& part, const CronField& field) {
    return std::ranges::all_of(splitOn(part, ','),
                               [&](const std::string& term) { return field.accepts(term); });
  });
}

bool isGroupVersion(Text text) {
  return std::ranges::count(text, '/') <= 1 && !text.ends_with('/');
}

bool isSysctlName(Text text) {
  const auto isSegment = [](Text part) { return isWordOf(part, 253, isLowerOrDigit, "-_"); };
  return text.size() <= 253 &&
         std::ranges::all_of(splitOn(boost::replace_all_copy(std::string(text), "/", "."), '.'),
                             isSegment);
}

bool isSearchDomain(Text text) {
  if (text == ".") return true;
  if (text.ends_with('.')) text.remove_suffix(1);
  return isDnsSubdomain(boost::replace_all_copy(std::string(text), "_", "x"));
}

template <bool (*test)(Text)>
bool ofText(const Value& value) {
  return test(value.text());
}

}  // namespace

const Format* findFormat(const std::string& name) {
  static const std::map<std::string, Format> formats{
      {"dnsLabel",
       {ofText<isDnsLabel>,
        "must be at most 63 lower-case letters, digits and '-', with no '-' at either end"}},
      {"dnsSubdomain",
       {ofText<isDnsSubdomain>,
        "must be at most 253 lower-case letters, digits, '-' and '.', with a letter or a digit "
        "at each end and beside each '.'"}},
      {"qualifiedName",
       {ofText<isQualifiedName>,
        "must be at most 63 letters, digits, '-', '_' and '.', with a letter or a digit at each "
        "end, after an optional prefix such as example.com/"}},
      {"caselessName", {ofText<isCaselessName>, "must be a name such as example.com/name"}},
      {"pathSegment",
       {[](const Value& value) { return value.text().find_first_of("/%") == Text::npos; },
        "must not contain '/' or '%'"}},
      {"groupVersion", {ofText<isGroupVersion>, "must be a version, or a group and a version"}},
      {"sysctlName", {ofText<isSysctlName>, "must be a name such as net.core.somaxconn"}},
      {"searchDomain", {ofText<isSearchDomain>, "must be a domain name"}},
      {"optionalName",
       {[](const Value& value) { return value.text().empty() || isDnsSubdomain(value.text()); },
        "must be empty or the name of an object"}},
      {"namePrefix",
       {[](const Value& value) {
          return isDnsSubdomain(value.text() + (value.text().ends_with('-') ? "x" : ""));
        },
        "must be the name of an object"}},
      {"driverName",
       {[](const Value& value) {
          return value.text().size() <= 63 && isDnsSubdomain(boost::to_lower_copy(value.text()));
        },
        "must be a domain name of at most 63 characters"}},
      {"cronJobName",
       {[](const Value& value) { return value.text().size() <= 52; },
        "must be at most 52 characters, since the names of its Jobs are longer"}},
      {"labelValue",
       {ofText<isLabelValue>,
        "must be at most 63 letters, digits, '-', '_' and '.', with a letter or a digit at each "
        "end"}},
      {"finalizer", {ofText<isFinalizer>, "must be a name with a prefix, as in example.com/name"}},
      {"portName",
       {ofText<isPortName>,
        "must be at most 15 lower-case letters, digits and single inner '-', with a letter"}},
      {"port", {isPort, "must be a port number from 1 to 65535, or the name of a port"}},
      {"countOrPercent",
       {[](const Value& value) { return isCountOrPercentUpTo(value, INT32_MAX); },
        "must be a count without quotes, or a percentage such as 25%"}},
      {"countOrShare",
       {[](const Value& value) { return isCountOrPercentUpTo(value, 100); },
        "must be a count without quotes, or a percentage of at most 100%"}},
      {"trimmed",
       {[](const Value& value) { return boost::trim_copy(value.text()) == value.text(); },
        "must not start or end with white space"}},
      {"noBackstep", {ofText<hasNoBackstep>, "must not contain '..'"}},
      {"relativePath", {ofText<isRelativePath>, "must be a relative path without '..'"}},
      {"ipAddress", {ofText<isIpAddress>, "must be an IP address"}},
      {"clusterIp",
       {[](const Value& value) { return value.text() == "None" || isIpAddress(value.text()); },
        "must be an IP address or None"}},
      {"cidr", {ofText<isCidr>, "must be a range of addresses such as 10.0.0.0/24"}},
      {"configKey", {ofText<isConfigKey>, "must consist of letters, digits, '-', '_' and '.'"}},
      {"headerName",
       {[](const Value& value) { return hasOnly(value.text(), isLetterOrDigit, "-"); },
        "must consist of letters, digits and '-'"}},
      {"envName", {ofText<isEnvName>, "must consist of printable ASCII characters other than '='"}},
      {"downwardField", {ofText<isDownwardField>, "is no field that the downward API has"}},
      {"downwardResource",
       {ofText<isDownwardResource>, "is no resource that the downward API has"}},
      {"schedule", {ofText<isSchedule>, "must be a cron schedule of five fields, without TZ"}}};
  const auto at = formats.find(name);
  return at == formats.end() ? nullptr : &at->second;
}

bool isDnsLabel(std::string_view text) {
  return isWordOf(text, 63, isLowerOrDigit, "-");
}

bool isDnsSubdomain(std::string_view text) {
  const std::size_t dot = text.find('.');
  return text.size() <= 253 && isWordOf(text.substr(0, dot), 253, isLowerOrDigit, "-") &&
         (dot == Text::npos || isDnsSubdomain(text.substr(dot + 1)));
}

bool isQualifiedName(std::string_view text) {
  const std::size_t slash = text.find('/');
  return (slash == Text::npos || isDnsSubdomain(text.substr(0, slash))) &&
         isWordOf(text.substr(slash + 1), 63, isLetterOrDigit, "-_.");
}

bool isLabelValue(std::string_view text) {
  return text.empty() || isWordOf(text, 63, isLetterOrDigit, "-_.");
}

bool isTimestamp(std::string_view text) {
  constexpr Text pattern = "0000-00-00T00:00:00";
  const auto agrees = [](char letter, char wanted) {
    return wanted == '0' ? decimalDigits.find(letter) != Text::npos : letter == wanted;
  };
  return text.size() > pattern.size() &&
         std::ranges::equal(text.substr(0, pattern.size()), pattern, agrees);
}

}  // namespace schedcheck
