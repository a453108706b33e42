package envfiles_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/envfiles"
)

func TestTheProjectsSecretsAreKnownAndNoOthers(t *testing.T) {
	outside := t.TempDir()
	for name, text := range map[string]string{
		".env":                         "A_TOKEN=outside-the-repository",
		"shop/.git":                    "gitdir: elsewhere",
		"shop/.env":                    "\ufeffB_TOKEN=at-the-root\r\nSHOP_NAME=leaf-and-kettle\r\n",
		"shop/src/.env.local":          "\xff\xfeC\x00_\x00K\x00E\x00Y\x00=\x00i\x00n\x00-\x00u\x00t\x00f\x00-\x001\x006\x00",
		"shop/src/.env.example":        "D_TOKEN=an-example",
		"shop/src/apps/web/prod.env":   "export DATABASE_URL='postgres://shop:two-down@db/shop'",
		"shop/src/node_modules/x/.env": "F_TOKEN=a-dependency",
	} {
		path := filepath.Join(outside, name)
		check.OK(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check.OK(t, os.WriteFile(path, []byte(text), 0o600))
	}
	masked := new(envfiles.Reader).Masker(filepath.Join(outside, "shop", "src")).Line("outside-the-repository at-the-root leaf-and-kettle in-utf-16 an-example two-down a-dependency")
	check.Same(t, masked, "outside-the-repository ••• leaf-and-kettle ••• an-example ••• a-dependency")
}

func TestAReaderKnowsEachNewSecretAtOnce(t *testing.T) {
	dir, reader := t.TempDir(), new(envfiles.Reader)
	write := func(name, text string) { check.OK(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
	masked := func() string { return reader.Masker(dir).Line("the-first the-second the-third the-fourth") }
	write(".env", "A_TOKEN=the-first")
	check.OK(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-time.Hour)))
	check.Same(t, masked(), "••• the-second the-third the-fourth")

	write(".env", "A_TOKEN=the-second") // which leaves the folder's time as it was
	check.Same(t, masked(), "the-first ••• the-third the-fourth")

	write(".env.local", "B_TOKEN=the-third")
	changed := time.Now().Add(time.Hour) // so that it is still recent on a slow machine
	check.OK(t, os.Chtimes(dir, time.Time{}, changed))
	check.Same(t, masked(), "the-first ••• ••• the-fourth")

	write("prod.env", "C_TOKEN=the-fourth")
	check.OK(t, os.Chtimes(dir, time.Time{}, changed)) // as with a coarse clock
	check.Same(t, masked(), "the-first ••• ••• •••")
}
