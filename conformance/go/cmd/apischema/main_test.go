//go:build !kubernetes1.35 && !kubernetes1.36

package main

import (
	"bytes"
	"os"
	"testing"
)

func TestTheEmbeddedSchemaIsThatOfOurDependency(t *testing.T) {
	embedded, err := os.ReadFile("../../../../model/api_server/schema.json")
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(embedded, generate()) {
		t.Error("the schema is stale; run: go run ./cmd/apischema > ../../model/api_server/schema.json")
	}
}

func TestTheEmbeddedConfigFieldsAreThoseOfOurDependency(t *testing.T) {
	const path = "../../model/scheduler_config/fields.json"
	embedded, err := os.ReadFile("../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(embedded, generateConfig()) {
		t.Errorf("the fields are stale; run: go run ./cmd/apischema config > %s", path)
	}
}
