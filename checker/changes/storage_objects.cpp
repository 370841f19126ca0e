#include "checker/changes/storage_objects.hpp"

#include "model/api_server/field_edit.hpp"
#include "model/expression/device_selector.hpp"
#include "reference/controllers/controllers.hpp"

namespace schedcheck {
namespace {

constexpr const char* usualDriver = "csi.example.com";

/// Returns labels that the selector matches, unless it contradicts itself.
Value labelsFor(const Value& selector) {
  Value labels = selector["matchLabels"];
  for (const Value& requirement : selector["matchExpressions"].items()) {
    const Symbol key = requirement["key"].symbol();
    if (requirement["operator"] == "In")
      labels = labels.with({key}, requirement["values"].items()[0]);
    if (requirement["operator"] == "Exists" && !labels.has(key)) labels = labels.with({key}, "x");
  }
  return labels;
}

Value attributeOf(const Value& wanted) {
  const Value::Shape shape = wanted.shape();
  return Value::map({{shape == Value::Shape::Number ? "int"
                      : shape == Value::Shape::Bool ? "bool"
                                                    : "string",
                      wanted}});
}

}  // namespace

Object usualStorageClass(Symbol name) {
  return blankObject({Kind::StorageClass, {}, name})
      .with({"provisioner"}, usualDriver)
      .with({"volumeBindingMode"}, "WaitForFirstConsumer");
}

Object usualVolumeClaim(const ObjectKey& name, Symbol storageClass) {
  return blankObject(name)
      .with({"spec", "storageClassName"}, Value::textOrNull(storageClass))
      .with({"spec", "accessModes"}, Value::list({"ReadWriteOnce"}))
      .with({"spec", "resources", "requests", "storage"}, Value::quantity(Number::of(1 << 30)));
}

Object volumeFor(const Object& claim, Symbol name) {
  const Value& spec = claim.spec();
  return blankObject({Kind::PersistentVolume, {}, name})
      .with({"metadata", "labels"}, labelsFor(spec["selector"]))
      .with(
          {"spec"},
          Value::record({{"storageClassName", Value::textOrNull(storageClassOf(claim))},
                         {"accessModes", spec["accessModes"]},
                         {"volumeMode", spec["volumeMode"]},
                         {"volumeAttributesClassName", spec["volumeAttributesClassName"]},
                         {"capacity", spec["resources"]["requests"]},
                         {"csi", Value::map({{"driver", usualDriver}, {"volumeHandle", name}})}}));
}

Object usualDeviceClass(Symbol name) {
  const Value selector =
      Value().with({"cel", "expression"}, "device.driver == '" + name.text() + "'");
  return blankObject({Kind::DeviceClass, {}, name})
      .with({"spec", "selectors"}, Value::list({selector}));
}

Object usualDeviceClaim(const ObjectKey& name, Symbol deviceClass) {
  const Value request =
      Value::map({{"name", "device"}}).with({"exactly", "deviceClassName"}, deviceClass);
  const Value spec = Value().with({"devices", "requests"}, Value::list({request}));
  return blankObject(name).with(
      name.kind == Kind::ResourceClaim ? Path{"spec"} : Path{"spec", "spec"}, spec);
}

Object sliceFor(const Value& request, const Object& deviceClass, Symbol node, std::int64_t devices,
                Symbol name) {
  Value driver = deviceClass.name.name;
  Value attributes;
  for (const Value& selectors : {deviceClass.spec()["selectors"], request["selectors"]}) {
    for (const Value& selector : selectors.items()) {
      for (const auto& [domain, attribute, wanted] :
           parseDeviceSelector(selector["cel"]["expression"].symbol())
               .value_or(std::vector<DeviceTest>())) {
        if (domain.empty()) driver = wanted;
        if (!domain.empty())
          attributes =
              attributes.with({domain.text() + "/" + attribute.text()}, attributeOf(wanted));
      }
    }
  }
  Value list;
  for (std::int64_t i = 0; i < devices; ++i)
    list = list.appended(
        Value::record({{"name", "device-" + std::to_string(i)}, {"attributes", attributes}}));
  const Value pool = Value::map(
      {{"name", name}, {"generation", Value::count(1)}, {"resourceSliceCount", Value::count(1)}});
  return blankObject({Kind::ResourceSlice, {}, name})
      .with({"spec"},
            Value::record(
                {{"driver", driver}, {"pool", pool}, {"nodeName", node}, {"devices", list}}));
}

std::vector<ObjectKey> claimsNamedBy(const Object& pod) {
  std::vector<ObjectKey> names;
  const auto add = [&](Kind kind, const Value& name) {
    if (!name.isNull()) names.push_back({kind, pod.name.ns, name.symbol()});
  };
  for (const Value& volume : pod.spec()["volumes"].items())
    add(Kind::PersistentVolumeClaim, volume["persistentVolumeClaim"]["claimName"]);
  for (const Value& entry : pod.spec()["resourceClaims"].items()) {
    add(Kind::ResourceClaim, entry["resourceClaimName"]);
    add(Kind::ResourceClaimTemplate, entry["resourceClaimTemplateName"]);
  }
  return names;
}

std::vector<Value> deviceRequestsOf(const Object& claim) {
  const Value& spec = claim.is(Kind::ResourceClaim) ? claim.spec() : claim.spec()["spec"];
  std::vector<Value> requests;
  for (const Value& request : spec["devices"]["requests"].items()) {
    if (request.has("exactly")) requests.push_back(request["exactly"]);
  }
  return requests;
}

}  // namespace schedcheck
