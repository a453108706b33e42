package hooktool

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestASummaryNamesTheProgramAndNoOtherWord(t *testing.T) {
	for command, want := range map[string]string{
		"npm test":                             "npm",
		"  /usr/bin/make -j2":                  "make",
		"KEY=walnut A_1= go test":              "go",
		`KEY="wal nut" B='a b' ./run.sh`:       "run.sh",
		`KEY=wal\ nut C="a \" b" psql`:         "psql",
		"KEY=$(pass show walnut) D=$HOME/x jq": "jq",
		"KEY=walnut \\\n  cargo build":         "cargo",
		"KEY=walnut; E=1 && deploy":            "deploy",
		"(cd web && npm ci)":                   "cd",
		"KEY=walnut":                           "",
		`KEY="wal nut`:                         "",
		`KEY="$(echo "wal nut x")" run`:        "",
		"KEY=`echo walnut x` run":              "",
		"KEY=(wal nut) run":                    "",
		"KEY=${A:-wal nut} run":                "",
		"# walnut\nrun":                        "",
	} {
		t.Run(command, func(t *testing.T) { check.Same(t, programOf(command), want) })
	}
}

func TestAFileIsHiddenByItsNameOrByWhereItLeads(t *testing.T) {
	home := t.TempDir()
	for _, folder := range []string{"real/src", "outside"} {
		check.OK(t, os.MkdirAll(filepath.Join(home, folder), 0o700))
	}
	for _, file := range []string{"real/.env", "real/src/a.go", "outside/notes"} {
		check.OK(t, os.WriteFile(filepath.Join(home, file), nil, 0o600))
	}
	for link, target := range map[string]string{"project": "real", "real/out": "outside", "real/notes": "outside/notes", "real/config": "real/.env"} {
		if err := os.Symlink(filepath.Join(home, target), filepath.Join(home, link)); err != nil {
			t.Skipf("this test needs symbolic links: %v", err)
		}
	}
	p := project{filepath.Join(home, "project")}
	for path, want := range map[string]domain.ChangedFile{
		"project/src/a.go":        {Path: "src/a.go"},
		"real/src/a.go":           {Path: "src/a.go"},
		"project/gone/deleted.go": {Path: "gone/deleted.go"},
		"project/keyboard.ts":     {Path: "keyboard.ts"},
		"project/.env.local":      {Path: ".env.local", Hidden: true},
		"project/tls/Server.PEM":  {Path: "tls/Server.PEM", Hidden: true},
		"project/master.key":      {Path: "master.key", Hidden: true},
		"project/config":          {Path: "config", Hidden: true},
		"project/notes":           {Path: "notes", Hidden: true},
		"project/out/new.txt":     {Path: "out/new.txt", Hidden: true},
		"outside/notes":           {Path: filepath.Join(home, "outside/notes"), Hidden: true},
	} {
		t.Run(path, func(t *testing.T) { check.Same(t, p.place(filepath.Join(home, path)), want) })
	}
}
