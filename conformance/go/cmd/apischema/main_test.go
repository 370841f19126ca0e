//go:build !kubernetes1.36

package main

import (
	"bytes"
	"os"
	"testing"
)

func TestTheEmbeddedSchemaIsThatOfOurDependency(t *testing.T) {
	embedded, err := os.ReadFile("../../../../model/api/schema.json")
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(embedded, generate()) {
		t.Error("the schema is stale; run: go run ./cmd/apischema > ../../model/api/schema.json")
	}
}
