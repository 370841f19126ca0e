#include "checker/repair/go_types.hpp"

#include <fmt/format.h>

#include <cctype>
#include <set>

#include "model/data/json.hpp"
#include "support/algorithm.hpp"

namespace schedcheck::repair {

std::string exported(const std::string& text) {
  std::string name;
  bool startsWord = true;
  for (const char one : text) {
    const auto letter = static_cast<unsigned char>(one);
    if (std::isalnum(letter) != 0)
      name += static_cast<char>(startsWord ? std::toupper(letter) : letter);
    startsWord = std::isalnum(letter) == 0;
  }
  return name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? "X" + name : name;
}

GoTypes::GoTypes() {
  const Document table = embeddedDocument("checker/repair/go_types.yaml");
  for (const Document& name : table["names"].map()) builtIn_[name.key] = name.text();
  for (const Document& owner : table["structs"].map()) {
    for (const Document& field : owner.map()) {
      const std::vector<std::string> words = splitOn(field.text(), ' ');
      structs_[owner.key][field.key] = {words.at(0), words.at(1)};
    }
  }
}

std::string GoTypes::structFor(const KindInfo& kind) {
  return isCustom(kind.kind) ? declare(exported(kind.name), *kind.type) : builtIn_.at(kind.name);
}

std::string GoTypes::typeFor(const std::string& name, const Type& type) {
  switch (type.shape) {
    case Type::Shape::Bool: return "bool";
    case Type::Shape::Integer: return "*int64";
    case Type::Shape::Quantity: return std::string("*") + goQuantity;
    case Type::Shape::String: return "string";
    case Type::Shape::Struct:
      return "*" + (builtIn_.contains(type.name) ? builtIn_.at(type.name) : declare(name, type));
    default: break;
  }
  std::string item = typeFor(name + "Item", *type.element);
  if (type.element->isNumber()) item.erase(0, 1);
  return (type.shape == Type::Shape::List ? "[]" : "map[string]") + item;
}

std::string GoTypes::declare(const std::string& name, const Type& type) {
  if (!structs_.try_emplace(name).second) return name;
  std::string text = "type " + name + " struct {\n";
  std::set<std::string> taken;
  for (const auto& [key, inner] : type.fields) {
    std::string own = exported(key.text());
    while (!taken.insert(own).second) own += "_";
    const bool isMetadata = inner->name == "Metadata" && key == "metadata";
    const GoField field = isMetadata ? GoField{"ObjectMeta", "metav1.ObjectMeta"}
                                     : GoField{own, typeFor(name + own, *inner)};
    structs_[name][key.text()] = field;
    text += fmt::format("\t{}{} `json:{}`\n", isMetadata ? "" : field.name + " ", field.type,
                        compactJson(key));
  }
  declarations_ += "\n" + text + "}\n";
  return name;
}

const GoField& GoTypes::field(const std::string& owner, Symbol key) const {
  const auto fields = structs_.find(owner);
  if (fields == structs_.end() || !fields->second.contains(key.text()))
    throw NotInGo("the field " + quote(key.text()) + " of " + owner);
  return fields->second.at(key.text());
}

}  // namespace schedcheck::repair
