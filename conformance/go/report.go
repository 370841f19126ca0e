package schedcheck

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A report has the fields of the output of `schedcheck --json` that this package uses.
type report struct {
	Verdict, Release string
	Findings, Notes  []finding
	// Caveats are the limitations that make a run inconclusive, and Remarks are the others.
	Caveats, Remarks []string
	Results          []struct {
		Name, Outcome, Reason string
		Trace                 trace
	}
	Bounds struct {
		Changes         int
		PossibleChanges []string
	}
	Stats struct {
		States   int
		Complete bool
	}
}

type finding struct {
	Property, Plugin, Rule, Change, Summary, Detail, Note string
	Trace, Loop                                           trace
	Scenario                                              struct{ Name string }
}

type trace []struct {
	Step    string
	Effects []string
}

func (steps trace) String() string {
	var text strings.Builder
	for i, line := range steps {
		fmt.Fprintf(&text, "%4d  %s\n", i+1, line.Step)
		for _, effect := range line.Effects {
			fmt.Fprintf(&text, "          %s\n", effect)
		}
	}
	return text.String()
}

var punctuation = regexp.MustCompile(`[^\pL\pN-]+`)

// subtest returns a name for the finding that is the same in every run, and that needs no escaping
// in `go test -run`.
func (f finding) subtest() string {
	var parts []string
	for _, part := range []string{f.Property, f.Change, f.Rule} {
		if part = strings.Trim(punctuation.ReplaceAllString(part, "_"), "_"); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ":")
}

func (f finding) text(folder string) string {
	steps := f.Trace.String()
	if len(f.Loop) > 0 {
		steps += "      and then, for ever:\n" + f.Loop.String()
	}
	return strings.TrimSpace(fmt.Sprintf("%s\n\n%s\n%s", f.Summary, steps+f.Detail,
		"Scenario: "+filepath.Join(folder, f.Scenario.Name+".json")))
}

// present reports each finding as a subtest, and fails the test if the check was inconclusive.
func (r report) present(t *testing.T, s *settings) {
	t.Helper()
	t.Logf("release %s, up to %d of %d changes, %d states", r.Release, r.Bounds.Changes, len(r.Bounds.PossibleChanges), r.Stats.States)
	for _, warning := range r.Remarks {
		t.Log(warning)
	}
	for _, note := range r.Notes {
		t.Logf("note: %s (%s): %s", note.subtest(), note.Note, note.Summary)
	}
	var seen []string
	for _, one := range r.Findings {
		seen = append(seen, one.subtest())
		if slices.Contains(s.known, one.subtest()) {
			t.Run(one.subtest(), func(t *testing.T) { t.Skip("known: " + one.Summary) })
			continue
		}
		// The parent fails too, so that a -run filter that skips the subtest cannot hide the
		// finding.
		t.Fail()
		t.Run(one.subtest(), func(t *testing.T) { t.Error(one.text(s.out)) })
	}
	for _, name := range s.known {
		if !slices.Contains(seen, name) && r.Stats.Complete {
			t.Errorf("%s is listed as known, but was not found", name)
		}
	}
	for _, limitation := range r.Caveats {
		t.Errorf("inconclusive: %s", limitation)
	}
}
