#include "model/api_server/stored.hpp"

#include <algorithm>

#include "model/api/crd.hpp"
#include "model/api_server/rules.hpp"
#include "support/deadline.hpp"

namespace schedcheck {
namespace {

/// The path to a field, with `anyPosition` in place of each list index.
using Route = std::vector<std::string>;

constexpr const char* anyPosition = "[]";

std::string routeText(const Route& route) {
  std::string text;
  for (const std::string& step : route)
    text += (text.empty() || step == anyPosition ? "" : ".") + step;
  return text;
}

/// This is looser than `isPodTemplate`, since `containers` may be among the unreadable values.
bool looksLikePodTemplate(const Document& document) {
  return document.isMap() && document["spec"].isMap() && document["spec"].has("containers");
}

/// Calls the visitor with each pod template below the document, while `route` holds the path to it.
template <class SomeDocument, class Visitor>
void visitPodTemplates(SomeDocument& document, Route& route, const Visitor& visit) {
  for (SomeDocument& child : document.children) {
    route.push_back(document.isList() ? anyPosition : child.key);
    if (looksLikePodTemplate(child)) {
      visit(child);
    } else {
      visitPodTemplates(child, route, visit);
    }
    route.pop_back();
  }
}

class UnknownFieldFinder {
 public:
  std::vector<UnknownPart> found;

  void visit(const Document& document, const ApiType& type) {
    const bool isList = type.shape == ApiType::Shape::List;
    if (isList ? type.element->shape != ApiType::Shape::Struct
               : type.shape != ApiType::Shape::Struct || !document.isMap())
      return;
    for (const Document& child : document.children) {
      const ApiField* field = isList ? nullptr : type.field(child.key);
      if (!isList && field == nullptr) {
        if (!child.isNull()) note(child.key);
      } else if (!child.children.empty() && child.key != "managedFields") {
        steps_.push_back({&child, &type});
        visit(child, isList ? *type.element : *field->type);
        steps_.pop_back();
      }
    }
  }

 private:
  struct Step {
    const Document* child;
    const ApiType* parent;
  };

  /// Records an unknown field. It affects pods if it is in the spec of a pod or a node, and its
  /// parent is a struct that the model reads.
  void note(const std::string& key) {
    Route route;
    const Type* root = nullptr;
    std::size_t start = 0;
    for (const auto& [child, parent] : steps_) {
      const bool isPod = parent->name == "Pod" || parent->name == "PodTemplateSpec";
      if (child->key == "spec" && (isPod || parent->name == "Node")) {
        root = info(isPod ? Kind::Pod : Kind::Node).type.get();
        start = route.size();
      }
      route.push_back(parent->shape == ApiType::Shape::List ? anyPosition : child->key);
    }
    const bool affectsPods = root != nullptr && isModelled(std::span(route).subspan(start), *root);
    route.push_back(key);
    found.push_back({"the field " + routeText(route), affectsPods});
  }

  std::vector<Step> steps_;
};

class UnreadableRemover {
 public:
  std::vector<UnknownPart> removed;
  Route route;

  void clean(Document& object, const Type& type) {
    if (!isReadable(object, type)) cleanChildren(object, type);
    const std::optional<Kind> kind = findKind(type.name);
    for (;;) {
      ReadingDeadline::spend(100);
      const Value value = typed(object, type, "");
      std::optional<FieldError> error = findSchemaError(value, info(kind.value()).schema);
      if (!error) error = findFieldError(value, type);
      if (!error || !removeAround(object, error->path)) return;
    }
  }

 private:
  static bool isReadable(const Document& document, const Type& type) {
    try {
      typed(document, type, "");
      return true;
    } catch (const InputError&) {
      return false;
    }
  }

  void note(const char* what) {
    const bool isAnnotation = std::ranges::count(route, "annotations") > 0;
    removed.push_back({what + routeText(route), !isAnnotation});
  }

  /// Removes the unreadable children, and returns whether one of them was an enum.
  bool cleanChildren(Document& document, const Type& type) {
    const bool isList = type.shape == Type::Shape::List;
    bool lostChoice = false;
    std::vector<Document> kept;
    for (Document& child : document.children) {
      const TypePtr inner = type.element ? type.element : type.field(child.key);
      // The key of a map, such as that of an annotation, is user data and is left out of the route.
      if (type.shape != Type::Shape::Map) route.push_back(isList ? anyPosition : child.key);
      if (!inner || (!(isList && child.isNull()) && isReadable(child, *inner)) ||
          cleanChild(child, *inner, isList)) {
        kept.push_back(std::move(child));
      } else {
        lostChoice |= !inner->allowed.empty();
      }
      if (type.shape != Type::Shape::Map) route.pop_back();
    }
    document.children = std::move(kept);
    return lostChoice;
  }

  /// Cleans an unreadable node, and returns whether what remains of it can be kept.
  bool cleanChild(Document& document, const Type& type, bool isItem) {
    const bool hasChildren = type.shape == Type::Shape::List
                                 ? document.isList()
                                 : type.shape > Type::Shape::List && document.isMap();
    if (!hasChildren) {
      note("a value of ");
      return false;
    }
    // An item of a list that has lost an enum is dropped, because a toleration or a port means
    // something else without its operator or its protocol. A container is kept.
    return !cleanChildren(document, type) || !isItem || type.name == "Container";
  }

  /// Removes the innermost item of a list on the path or, if there is none, the innermost field.
  bool removeAround(Document& object, const Route& path) {
    const std::size_t depth = route.size();
    Document* parent = nullptr;
    std::ptrdiff_t position = 0;
    Document* at = &object;
    for (const std::string& step : path) {
      const bool isList = at->isList();
      const auto child = isList ? at->children.begin() + std::stol(step)
                                : std::ranges::find(at->children, step, &Document::key);
      route.push_back(isList ? anyPosition : step);
      if (child == at->children.end()) break;
      if (isList || parent == nullptr || !parent->isList()) {
        parent = at;
        position = child - at->children.begin();
      }
      at = &*child;
    }
    if (parent != nullptr) {
      note("a value of ");
      parent->children.erase(parent->children.begin() + position);
    }
    route.resize(depth);
    return parent != nullptr;
  }
};

}  // namespace

std::vector<UnknownPart> unknownFieldsOf(const Document& object, const ApiType& type) {
  UnknownFieldFinder finder;
  finder.visit(object, type);
  return std::move(finder.found);
}

std::vector<const Document*> podTemplatesIn(const Document& object) {
  std::vector<const Document*> templates;
  Route route;
  visitPodTemplates(object, route, [&](const Document& one) { templates.push_back(&one); });
  return templates;
}

std::vector<UnknownPart> removeUnreadable(Document& object, const Type* type) {
  UnreadableRemover remover;
  if (type != nullptr) remover.clean(object, *type);
  visitPodTemplates(object, remover.route,
                    [&](Document& one) { remover.clean(one, *info(Kind::Pod).type); });
  return std::move(remover.removed);
}

}  // namespace schedcheck
