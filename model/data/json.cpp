#include "model/data/json.hpp"

#include <nlohmann/json.hpp>

#include "model/data/document.hpp"

namespace schedcheck {
namespace {

using Json = nlohmann::ordered_json;

Json toJson(const Value& value) {
  switch (value.shape()) {
    case Value::Shape::Null: return nullptr;
    case Value::Shape::Bool: return value.truth();
    case Value::Shape::String: return value.text();
    case Value::Shape::Number:
      if (!value.symbol().empty()) return value.text();
      if (value.number().isWhole()) return value.number().whole();
      return static_cast<double>(value.number().thousandths) / 1000;
    case Value::Shape::List: {
      Json list = Json::array();
      for (const Value& item : value.items()) list.push_back(toJson(item));
      return list;
    }
    case Value::Shape::Map: break;
  }
  Json map = Json::object();
  for (const auto& [key, item] : value.entries()) map[key.text()] = toJson(item);
  return map;
}

std::string dump(const Value& value, int indent) {
  return toJson(value).dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string compactJson(const Value& value) {
  return dump(value, -1);
}

Document documentOf(const std::string& name, const Value& value) {
  return parseDocuments(name, compactJson(value)).at(0);
}

Value parseJson(const std::string& name, std::string text) {
  const std::vector<Document> documents = parseDocuments(name + ".json", std::move(text));
  return documents.empty() ? Value() : documents.front().value();
}

std::string indentedJson(const Value& value) {
  return dump(value, 2);
}

}  // namespace schedcheck
