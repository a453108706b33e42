package channel_test

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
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
	case under(own, "internal/route", "internal/mcptool", "internal/bearer", "internal/origin"):
		return layer != "domain" && layer != "ports"
	case path == "os/signal":
		return layer == "cmd"
	case layer == "domain" && !local:
		return path == "net/url" || !under(path, "os", "net", "syscall", "log", "io/fs", "math/rand", "crypto/rand", "go.uber.org")
	case layer == "domain", layer == "ports" && local:
		return under(own, "domain")
	case layer == "ports":
		return path == "context" || path == "io"
	case layer == "adapters" && local:
		adapter, _, _ := strings.Cut(rest, "/")
		return under(own, "domain", "ports", "adapters/internal", "adapters/"+adapter)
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
	case "os.Stdout", "os.Exit", "fmt.Print", "fmt.Printf", "fmt.Println":
		return under(file, "cmd")
	case "go", "time.Now", "time.Since", "time.Until", "time.Sleep", "time.After", "time.AfterFunc", "time.NewTimer":
		return !under(file, "domain")
	}
	return true
}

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

func TestDependencyRule(t *testing.T) {
	for _, layer := range []string{"domain", "ports", "internal", "adapters", "app", "cmd"} {
		err := filepath.WalkDir(layer, func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
				for _, use := range violations(t, filepath.ToSlash(path), nil) {
					t.Errorf("%s may not use %s", path, use)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestDependencyRuleCatchesBreaches(t *testing.T) {
	for file, source := range map[string]string{
		"domain/a.go":         `import "os"`,
		"domain/b.go":         `func f() { go f() }`,
		"domain/c.go":         `var now = time.Now()`,
		"domain/d.go":         `import "` + module + `internal/origin"`,
		"ports/a.go":          `import "` + module + `app"`,
		"adapters/ws/a.go":    `import "` + module + `adapters/http"`,
		"cmd/a.go":            `import "go.uber.org/fx"`,
		"app/internal/a/a.go": `import "net/http"`,
		"cmd/b.go":            `import "encoding/json"; var encode = json.Marshal`,
		"app/a.go":            `var out = os.Stdout`,
	} {
		if len(violations(t, file, "package p;"+source)) != 1 {
			t.Errorf("%s passes with %s", file, source)
		}
	}
}
