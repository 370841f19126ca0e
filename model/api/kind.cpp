#include "model/api/kind.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <deque>
#include <mutex>

namespace schedcheck {
namespace {

KindInfo parseKind(const Document& entry, const NamedTypes& types, bool isBuiltIn = false) {
  entry.allowKeys({"apiVersion", "collection", "namespaced", "fields", "plural", "schema"});
  static_cast<void>(entry["fields"].map());
  Type type = *parseType(entry["fields"], entry.key, types);
  type.isBuiltInKind = isBuiltIn;
  const std::vector<std::pair<Symbol, TypePtr>> common{
      {"apiVersion", Type::of(Type::Shape::String)},
      {"kind", Type::of(Type::Shape::String)},
      {"metadata", types.at("Metadata")}};
  for (const auto& [name, itsType] : common) {
    if (type.field(name)) entry["fields"][name.text()].fail("every kind has " + name.text());
  }
  type.fields.insert(type.fields.begin(), common.begin(), common.end());
  return {{},
          entry.key,
          entry.required("apiVersion").text(),
          entry.required("collection").text(),
          entry["namespaced"].isTrue(),
          std::make_shared<const Type>(std::move(type))};
}

/// Returns the type that has the fields of both types, or null if they disagree on a field.
TypePtr joined(const TypePtr& left, const TypePtr& right) {
  if (left == right) return left;
  if (left->shape != right->shape || left->allowed != right->allowed) return nullptr;
  Type both = *left;
  if (left->element) both.element = joined(left->element, right->element);
  if (left->element && !both.element) return nullptr;
  for (auto& [name, type] : both.fields) {
    if (const TypePtr other = right->field(name)) type = joined(type, other);
    if (!type) return nullptr;
  }
  std::ranges::copy_if(right->fields, std::back_inserter(both.fields),
                       [&](const auto& field) { return !left->field(field.first); });
  const bool same = both.element == left->element && both.fields == left->fields;
  return same ? left : std::make_shared<const Type>(std::move(both));
}

/// The registry of kinds. Readers take no lock, so an entry is replaced instead of modified, and
/// old entries are never freed.
class Registry {
 public:
  Registry() {
    const Document file = embeddedDocument("model/api/kinds.yaml");
    types = parseTypes(file["types"]);
    for (const Document& entry : file["kinds"].map()) {
      builtIn.push_back(enter(parseKind(entry, types, true)));
      types[entry.key] = builtIn.back().type;
    }
  }

  std::size_t size() const { return size_.load(std::memory_order_acquire); }
  const KindInfo& operator[](std::size_t number) const {
    return *current_.at(number).load(std::memory_order_acquire);
  }

  const KindInfo* find(const std::string& name) const {
    for (std::size_t i = 0; i < size(); ++i) {
      if ((*this)[i].name == name) return &(*this)[i];
    }
    return nullptr;
  }

  /// Registers a kind, or merges it into an earlier declaration of the same name. Returns the
  /// argument with its Kind filled in.
  KindInfo enter(KindInfo kind) {
    const std::scoped_lock lock(mutex_);
    const KindInfo* earlier = find(kind.name);
    if (earlier == nullptr && size() == maxKinds)
      throw InputError(kind.place, "more than the limit of " + std::to_string(maxKinds) + " kinds");
    kind.kind = earlier == nullptr ? static_cast<Kind>(size()) : earlier->kind;
    KindInfo entry = earlier == nullptr ? kind : *earlier;
    entry.type = joined(entry.type, kind.type);
    if (!entry.type || entry.apiVersion != kind.apiVersion || entry.namespaced != kind.namespaced) {
      throw InputError(kind.place,
                       quote(kind.name) + " contradicts its declaration at " + entry.place.text());
    }
    if (!kind.plural.empty()) entry.plural = kind.plural;
    if (!kind.schema.isNull()) entry.schema = kind.schema;
    entry.cacheSource = kind.cacheSource;
    if (earlier != nullptr && entry.type == earlier->type && entry.plural == earlier->plural &&
        entry.schema == earlier->schema && entry.cacheSource == earlier->cacheSource)
      return kind;
    current_.at(static_cast<std::size_t>(kind.kind)) = &kept_.emplace_back(std::move(entry));
    if (earlier == nullptr) ++size_;
    return kind;
  }

  NamedTypes types;
  std::vector<KindInfo> builtIn;

 private:
  std::mutex mutex_;
  std::deque<KindInfo> kept_;
  std::array<std::atomic<const KindInfo*>, maxKinds> current_{};
  std::atomic<std::size_t> size_ = 0;
};

Registry& registry() {
  static Registry one;
  return one;
}

bool isIdentifier(const std::string& text) {
  return !text.empty() && !boost::is_digit()(text[0]) &&
         boost::all(text, boost::is_alnum() || boost::is_any_of("_"));
}

/// Parses an entry of a Plugin's `kinds`. A remote plugin may also declare built-in kinds that the
/// model lacks, such as ConfigMap.
KindInfo parseCustomKind(const Document& entry, bool isRemote) {
  KindInfo kind = parseKind(entry, namedTypes());
  kind.place = entry.keyPlace();
  kind.plural = entry.textOr("plural");
  kind.schema = entry["schema"].value();
  if (!isIdentifier(kind.name) || kind.name.find('_') != std::string::npos)
    throw InputError(kind.place, quote(kind.name) + " is not one word of letters and digits");
  const bool reserved = boost::ends_with(kind.name, "List") || kind.name == "AssignedPod" ||
                        kind.name == "UnschedulablePod" || kind.name == "TargetPod";
  if (reserved || namedTypes().contains(kind.name))
    throw InputError(kind.place, quote(kind.name) + " is taken; give your kind another name");
  if (groupOf(kind.apiVersion).empty() && !isRemote)
    entry["apiVersion"].fail("a custom kind has a group, as in example.com/v1");
  return kind;
}

KindInfo parsePluginCache(const Document& entry, const std::string& plugin,
                          const std::vector<KindInfo>& visible) {
  entry.allowKeys({"of", "activate"});
  const std::string& name = entry.required("of").text();
  std::vector<std::string> known;
  for (const KindInfo& one : visible) {
    if (one.cacheOf && info(*one.cacheOf).name == name)
      entry["of"].fail("a second copy of " + name);
    if (!one.cacheOf) known.push_back(one.name);
  }
  const auto original = std::ranges::find(visible, name, &KindInfo::name);
  if (original == visible.end()) entry["of"].fail(unknownNameMessage("kind", name, known));
  KindInfo cache = *original;
  cache.name += "@" + plugin;
  cache.collection = entry.key;
  cache.cacheOf = original->kind;
  cache.place = entry.keyPlace();
  return cache;
}

}  // namespace

std::span<const KindInfo> builtInKinds() {
  return registry().builtIn;
}

std::size_t kindCount() {
  return registry().size();
}

const KindInfo& info(Kind kind) {
  return registry()[static_cast<std::size_t>(kind)];
}

bool isCustom(Kind kind) {
  return static_cast<std::size_t>(kind) >= builtInKinds().size() && !info(kind).cacheOf;
}

std::optional<Kind> findKind(const std::string& name) {
  const KindInfo* kind = registry().find(name);
  return kind == nullptr || kind->cacheOf ? std::nullopt : std::optional(kind->kind);
}

std::vector<std::string> kindNames() {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < kindCount(); ++i) {
    if (!registry()[i].cacheOf) names.push_back(registry()[i].name);
  }
  return names;
}

std::string groupOf(const std::string& apiVersion) {
  const std::size_t slash = apiVersion.find('/');
  return slash == std::string::npos ? "" : apiVersion.substr(0, slash);
}

std::vector<KindInfo> declareKinds(const Document& plugin) {
  std::vector<KindInfo> visible = registry().builtIn;
  const auto add = [&](const KindInfo& kind, const SourceLocation& named) {
    const std::vector<std::string> globals{"pod", "args",      "node",        "old",
                                           "new", "addedPods", "removedPods", "pendingPods"};
    if (!isIdentifier(kind.collection))
      throw InputError(named, quote(kind.collection) + " is not a name that an expression can use");
    if (std::ranges::count(visible, kind.collection, &KindInfo::collection) > 0 ||
        std::ranges::count(globals, kind.collection) > 0) {
      throw InputError(named, "the name " + quote(kind.collection) + " is taken");
    }
    visible.push_back(registry().enter(kind));
  };
  for (const Document& entry : plugin["kinds"].map())
    add(parseCustomKind(entry, plugin.has("remote")), entry["collection"].place);
  for (const Document& entry : plugin["copies"].map())
    add(parsePluginCache(entry, plugin.required("name").text(), visible), entry.keyPlace());
  return {visible.begin() + std::ssize(builtInKinds()), visible.end()};
}

Kind declarePluginCache(Kind original, const std::string& plugin, CacheSource cacheSource) {
  KindInfo cache = info(original);
  cache.name += "@" + (cacheSource == CacheSource::Informer ? "informer" : plugin);
  cache.cacheOf = original;
  cache.cacheSource = cacheSource;
  return registry().enter(cache).kind;
}

const NamedTypes& namedTypes() {
  return registry().types;
}

}  // namespace schedcheck
