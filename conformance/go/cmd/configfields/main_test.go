//go:build !kubernetes1.36

package main

import (
	"bytes"
	"os"
	"testing"
)

func TestTheEmbeddedFieldsAreThoseOfOurDependency(t *testing.T) {
	const path = "../../model/scheduler_config/fields.json"
	embedded, err := os.ReadFile("../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(embedded, generate()) {
		t.Errorf("the fields are stale; run: go run ./cmd/configfields > %s", path)
	}
}
