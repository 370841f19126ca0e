// Package source reads a plugin's source for what no probing can guess: the keys of the labels and
// annotations that it looks up, and the constants that it compares something with.
package source

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Constants is the `constants` key of the reply to `load`.
type Constants struct {
	Labels      []string `json:"labels,omitempty"`
	Annotations []string `json:"annotations,omitempty"`
	// Compared has the strings by the field or the key that they are compared with. That is empty
	// if the code compares a variable.
	Compared map[string][]string `json:"compared,omitempty"`
	Numbers  []int64             `json:"numbers,omitempty"`
}

type reader struct {
	Constants
	declared map[string]ast.Expr
}

// parse returns the package that has this file. Of tests, it parses only the file itself. A file
// that is missing or does not parse is skipped.
func parse(positions *token.FileSet, file string) (files []*ast.File) {
	paths := []string{file}
	if !strings.HasSuffix(file, "_test.go") {
		paths, _ = filepath.Glob(filepath.Join(filepath.Dir(file), "*.go"))
		paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") })
	}
	for _, path := range paths {
		if parsed, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution); err == nil {
			files = append(files, parsed)
		}
	}
	return files
}

// PlaceOf returns "file:line" for a method of this name in the package that has the file, or "".
func PlaceOf(file, method string) string {
	positions := token.NewFileSet()
	for _, parsed := range parse(positions, file) {
		for _, declaration := range parsed.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv != nil && function.Name.Name == method {
				position := positions.Position(function.Pos())
				return position.Filename + ":" + strconv.Itoa(position.Line)
			}
		}
	}
	return ""
}

// Read returns the constants of the package that has the file.
func Read(file string) Constants {
	r := reader{Constants{Compared: map[string][]string{}}, map[string]ast.Expr{}}
	files := parse(token.NewFileSet(), file)
	for _, visit := range []func(ast.Node) bool{r.declare, r.visit} {
		for _, parsed := range files {
			ast.Inspect(parsed, visit)
		}
	}
	return r.Constants
}

func (r *reader) declare(node ast.Node) bool {
	if group, ok := node.(*ast.GenDecl); ok && group.Tok == token.CONST {
		for _, spec := range group.Specs {
			for i, value := range spec.(*ast.ValueSpec).Values {
				r.declared[spec.(*ast.ValueSpec).Names[i].Name] = value
			}
		}
	}
	return true
}

// constant returns a string, an int64 or nil. `depth` ends the lookup of a constant that shadows
// another of its name.
func (r *reader) constant(expression ast.Expr, depth int) any {
	switch e := expression.(type) {
	case *ast.Ident:
		if depth < 8 {
			return r.constant(r.declared[e.Name], depth+1)
		}
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil && e.Kind == token.STRING {
			return text
		}
		if number, err := strconv.ParseInt(e.Value, 0, 64); err == nil {
			return number
		}
	case *ast.BinaryExpr:
		left, isText := r.constant(e.X, depth).(string)
		if right, ok := r.constant(e.Y, depth).(string); ok && isText {
			return left + right
		}
	}
	return nil
}

// keyOf returns the last step of a path such as node.Status.Phase or pod.Labels["tier"], spelled as
// in a manifest.
func (r *reader) keyOf(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.SelectorExpr:
		return strings.ToLower(e.Sel.Name[:1]) + e.Sel.Name[1:]
	case *ast.IndexExpr:
		key, _ := r.constant(e.Index, 0).(string)
		return key
	case *ast.CallExpr:
		if len(e.Args) == 0 {
			return strings.ToLower(strings.TrimPrefix(r.keyOf(e.Fun), "get"))
		}
	}
	return ""
}

func (r *reader) compare(subject, other ast.Expr) {
	switch value := r.constant(other, 0).(type) {
	case string:
		if key := r.keyOf(subject); value != "" {
			r.Compared[key] = withItem(r.Compared[key], value)
		}
	case int64:
		r.Numbers = withItem(r.Numbers, value)
	}
}

func (r *reader) visit(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.BinaryExpr:
		if n.Op.Precedence() == token.EQL.Precedence() {
			r.compare(n.X, n.Y)
			r.compare(n.Y, n.X)
		}
	case *ast.SwitchStmt:
		for _, clause := range n.Body.List {
			for _, value := range clause.(*ast.CaseClause).List {
				r.compare(n.Tag, value)
			}
		}
	case *ast.CallExpr:
		if len(n.Args) == 2 && slices.Contains([]string{"hasPrefix", "hasSuffix", "contains", "equalFold"}, r.keyOf(n.Fun)) {
			r.compare(n.Args[0], n.Args[1])
		}
	case *ast.IndexExpr:
		if key := r.keyOf(n); key != "" && r.keyOf(n.X) == "labels" {
			r.Labels = withItem(r.Labels, key)
		} else if key != "" && r.keyOf(n.X) == "annotations" {
			r.Annotations = withItem(r.Annotations, key)
		}
	}
	return true
}

func withItem[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
