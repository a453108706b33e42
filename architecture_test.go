package channel_test

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/aiuiclaudechannel/aiui-claude-channel/"

func under(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

func mayImport(file, path string) bool {
	own, local := strings.CutPrefix(path, module)
	switch layer, rest, _ := strings.Cut(file, "/"); {
	case under(path, "go.uber.org/fx", "go.uber.org/dig"):
		return layer == "app"
	case layer == "internal" && local:
		return under(own, "domain", "internal")
	case under(file, "app/internal") && (under(path, "net/http") || under(own, "adapters")):
		return false
	case filepath.Dir(file) == "domain" && under(own, "domain/ledger", "domain/pagetools"):
		return false
	case path == "os/signal":
		return layer == "cmd"
	case layer == "domain" && !local:
		return path == "net/url" || !under(path, "os", "net", "syscall", "log", "io/fs", "math/rand", "crypto/rand", "go.uber.org")
	case layer == "domain", layer == "ports" && local:
		return under(own, "domain")
	case layer == "ports":
		return path == "context" || path == "io" || path == "time"
	case under(file, "cmd") && local:
		return !under(own, "adapters/http", "adapters/ws", "adapters/mcp", "internal/route")
	case under(file, "adapters/programs") && local:
		return !under(own, "app", "cmd", "adapters/http", "adapters/ws", "adapters/mcp")
	case layer == "adapters" && local:
		adapter, _, _ := strings.Cut(rest, "/")
		return under(own, "domain", "ports", "internal", "adapters/internal", "adapters/"+adapter)
	}
	return true
}

func mayUse(file, name string) bool {
	switch name {
	case "encoding/json.Marshal", "encoding/json.Unmarshal", "encoding/json.NewEncoder", "encoding/json.NewDecoder", "encoding/json.Valid":
		// These handle values that are written for encoding/json: the MCP SDK's, and an embedder's.
		return slices.Contains([]string{"adapters/mcp/results.go", "adapters/client/encode.go", "app/tool.go"}, file)
	case module + "internal/route.Route":
		return !under(file, "app/internal")
	case module + "app.Route":
		return !under(file, "cmd")
	case "os.Stdout", "os.Exit", "fmt.Print", "fmt.Printf", "fmt.Println":
		return under(file, "cmd")
	case "go", "time.Now", "time.Since", "time.Until", "time.Sleep", "time.After", "time.AfterFunc", "time.NewTimer":
		return !under(file, "domain")
	}
	return true
}

// portFields are the names under which app holds its ports.
var portFields = []string{"sink", "conn", "registry", "attachments", "attachmentstore", "store", "files", "history", "decoder", "mediadecoder"}

// violations returns what a source file does against the dependency rule in architecture.md.
func violations(t *testing.T, file string, source any) (found []string) {
	t.Helper()
	syntax, err := parser.ParseFile(token.NewFileSet(), file, source, 0)
	if err != nil {
		t.Fatal(err)
	}
	imported := map[string]string{}
	ast.Inspect(syntax, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.ImportSpec:
			path, _ := strconv.Unquote(node.Path.Value)
			if node.Name != nil {
				imported[node.Name.Name] = path
			} else {
				imported[filepath.Base(path)] = path
			}
			if !mayImport(file, path) {
				found = append(found, path)
			}
		case *ast.TypeAssertExpr:
			if field, ok := node.X.(*ast.SelectorExpr); ok && under(file, "app") && slices.Contains(portFields, strings.ToLower(field.Sel.Name)) {
				found = append(found, "a type assertion on "+field.Sel.Name)
			}
		case *ast.GoStmt:
			if !mayUse(file, "go") {
				found = append(found, "go")
			}
		case *ast.SelectorExpr:
			if pkg, ok := node.X.(*ast.Ident); ok && !mayUse(file, cmp.Or(imported[pkg.Name], pkg.Name)+"."+node.Sel.Name) {
				found = append(found, pkg.Name+"."+node.Sel.Name)
			}
		}
		return true
	})
	return found
}

func sourceFiles(t *testing.T, layer string) (paths []string) {
	err := filepath.WalkDir(layer, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			paths = append(paths, filepath.ToSlash(path))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestDependencyRule(t *testing.T) {
	for _, layer := range []string{"domain", "ports", "internal", "adapters", "app", "cmd"} {
		for _, path := range sourceFiles(t, layer) {
			for _, use := range violations(t, path, nil) {
				t.Errorf("%s may not use %s", path, use)
			}
		}
	}
}

func TestDependencyRuleCatchesBreaches(t *testing.T) {
	for file, source := range map[string]string{
		"domain/a.go":              `import "os"`,
		"domain/b.go":              `func f() { go f() }`,
		"domain/c.go":              `var now = time.Now()`,
		"domain/d.go":              `import "` + module + `internal/origin"`,
		"ports/a.go":               `import "` + module + `app"`,
		"adapters/ws/a.go":         `import "` + module + `adapters/http"`,
		"cmd/a.go":                 `import "go.uber.org/fx"`,
		"app/internal/a/a.go":      `import "net/http"`,
		"cmd/b.go":                 `import "encoding/json"; var encode = json.Marshal`,
		"cmd/c.go":                 `import "` + module + `adapters/http"`,
		"cmd/d.go":                 `import "` + module + `app"; var r app.Route`,
		"domain/e.go":              `import "` + module + `domain/ledger"`,
		"adapters/programs/a/a.go": `import "` + module + `app"`,
		"adapters/programs/a/b.go": `import "os/signal"`,
		"adapters/claudecode/a.go": `import "` + module + `adapters/registry"`,
		"app/b.go":                 `var _, ok = s.History.(parted)`,
		"app/a.go":                 `var out = os.Stdout`,
	} {
		if len(violations(t, file, "package p;"+source)) != 1 {
			t.Errorf("%s passes with %s", file, source)
		}
	}
}

func TestTheCommandLineStaysSmall(t *testing.T) {
	lines := 0
	for _, path := range sourceFiles(t, "cmd") {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		lines += bytes.Count(source, []byte("\n"))
	}
	if lines >= 3500 {
		t.Errorf("cmd has %d lines; all but flags, signals and exit codes belongs in an adapter", lines)
	}
}
