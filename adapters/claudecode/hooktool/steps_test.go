package hooktool

import (
	"testing"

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
