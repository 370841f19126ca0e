package source

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func TestReadFindsTheKeysAndTheComparedConstantsOfAPackage(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"keys.go":      `package p; const domain, limit = "example.com/", 70; const tier = domain + "tier"`,
		"skip_test.go": `package p; var _ = x == "test"`,
		"plugin.go": `package p
func f() {
	_ = node.Labels[tier] == "gold" && node.GetAnnotations()["load"] != "" && load < limit
	switch gpu.Status.Phase { case "Running": }
	_ = strings.HasPrefix(name, "gpu-")
}`} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want := Constants{[]string{"example.com/tier"}, []string{"load"},
		map[string][]string{"example.com/tier": {"gold"}, "phase": {"Running"}, "": {"gpu-"}}, []int64{70}}
	if got := Read(filepath.Join(folder, "plugin.go")); !reflect.DeepEqual(got, want) {
		t.Errorf("%+v", got)
	}
}
