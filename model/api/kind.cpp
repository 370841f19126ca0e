#include "model/api/kind.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <deque>
#include <mutex>

#include "support/reflect.hpp"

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

  const KindInfo* find(const std::string& name, const std::string& apiVersion) const {
    const KindInfo* found = nullptr;
    for (std::size_t i = 0; i < size(); ++i) {
      if ((*this)[i].name != name) continue;
      if (found == nullptr || groupOf(found->apiVersion) != groupOf(apiVersion))
        found = &(*this)[i];
    }
    return found;
  }

  /// Registers a kind, or merges it into an earlier declaration of the same name. Returns the
  /// argument with its Kind filled in.
  KindInfo enter(KindInfo kind) {
    const std::scoped_lock lock(mutex_);
    const KindInfo* earlier = find(kind.name, kind.apiVersion);
    const bool isBuiltIn = earlier != nullptr && toIndex(earlier->kind) < builtIn.size();
    if (isBuiltIn && groupOf(earlier->apiVersion) != groupOf(kind.apiVersion)) earlier = nullptr;
    if (earlier == nullptr && size() == maxKinds)
      throw InputError(kind.place, "more than the limit of " + std::to_string(maxKinds) + " kinds");
    kind.kind = earlier == nullptr ? static_cast<Kind>(size()) : earlier->kind;
    KindInfo entry = earlier == nullptr ? kind : *earlier;
    entry.type = joined(entry.type, kind.type);
    if (isBuiltIn && earlier != nullptr) {
      if (!entry.type) return kind;
    } else if (!entry.type || entry.apiVersion != kind.apiVersion ||
               entry.namespaced != kind.namespaced) {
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

bool isDeclarable(Kind kind) {
  return kind >= Kind::CSIDriver && kind <= Kind::ResourceClaimTemplate;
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
  // A file may declare one of the last built-in kinds as its own, or use its name in another group.
  const auto builtIn = std::ranges::find(builtInKinds(), kind.name, &KindInfo::name);
  const bool mayBeDeclared = builtIn != builtInKinds().end() && isDeclarable(builtIn->kind);
  if (reserved || (namedTypes().contains(kind.name) && !mayBeDeclared))
    throw InputError(kind.place, quote(kind.name) + " is taken; give your kind another name");
  if (groupOf(kind.apiVersion).empty() && !isRemote)
    entry["apiVersion"].fail("a custom kind has a group, as in example.com/v1");
  return kind;
}

CacheSource parseCacheSource(const Document& source) {
  static const std::vector<std::string> names{"listener", "informer", "relay", "plugin", "cycle"};
  if (source.isNull()) return CacheSource::AssignedPods;
  const auto at = std::ranges::find(names, source.text());
  if (at == names.end()) source.fail(unknownNameMessage("source", source.text(), names));
  return static_cast<CacheSource>(toIndex(CacheSource::Listener) + (at - names.begin()));
}

KindInfo parsePluginCache(const Document& entry, const std::string& plugin,
                          const std::vector<KindInfo>& visible, const Document& source) {
  entry.allowKeys({"of", "activate", "source"});
  const std::string& name = entry.required("of").text();
  std::vector<std::string> known;
  for (const KindInfo& one : visible) {
    if (!one.cacheOf) known.push_back(one.name);
  }
  const auto original = std::ranges::find(visible.rbegin(), visible.rend(), name, &KindInfo::name);
  if (original == visible.rend()) entry["of"].fail(unknownNameMessage("kind", name, known));
  KindInfo cache = *original;
  cache.cacheSource = parseCacheSource(source);
  // A scenario names a cache's listener after its kind and its plugin.
  const bool hasListener = cache.cacheSource <= CacheSource::Listener;
  cache.name += "@" + plugin + (hasListener ? "" : "." + source.text() + "." + entry.key);
  if (std::ranges::count(visible, cache.name, &KindInfo::name) > 0)
    entry["of"].fail("a second copy of " + name);
  if (entry.has("activate") && !hasListener)
    entry["activate"].fail("only a cache that a listener fills can activate pods");
  if (cache.cacheSource == CacheSource::Relay && original->kind <= Kind::Pod)
    source.fail("the events about nodes and pods cannot go through a plugin's cache");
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

std::optional<Kind> findKind(const std::string& name, const std::string& apiVersion) {
  const KindInfo* kind = registry().find(name, apiVersion);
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

std::vector<KindInfo> declareKinds(const Document& plugin,
                                   const std::map<std::string, const Document*>& sources) {
  std::vector<KindInfo> visible = registry().builtIn;
  const auto add = [&](const KindInfo& kind, const SourceLocation& named) {
    const std::vector<std::string> globals{"pod", "args",      "node",        "old",
                                           "new", "addedPods", "removedPods", "pendingPods"};
    if (!isIdentifier(kind.collection))
      throw InputError(named, quote(kind.collection) + " is not a name that an expression can use");
    const auto hasItsName = [&](const KindInfo& other) {
      return other.collection == kind.collection &&
             (other.place.source || !isDeclarable(other.kind));
    };
    if (std::ranges::any_of(visible, hasItsName) ||
        std::ranges::count(globals, kind.collection) > 0) {
      throw InputError(named, "the name " + quote(kind.collection) + " is taken");
    }
    visible.push_back(registry().enter(kind));
  };
  for (const Document& entry : plugin["kinds"].map())
    add(parseCustomKind(entry, plugin.has("remote")), entry["collection"].place);
  for (const Document& entry : plugin["copies"].map()) {
    const auto other = sources.find(entry.key);
    const Document& source = other == sources.end() ? entry["source"] : *other->second;
    add(parsePluginCache(entry, plugin.required("name").text(), visible, source), entry.keyPlace());
  }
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
