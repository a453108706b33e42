package mask

import (
	"cmp"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

type sharedCase struct {
	Name   string            `json:"name"`
	Env    map[string]string `json:"env"`
	Text   string            `json:"text"`
	Masked string            `json:"masked"`
}

func sharedCases(t check.T) []sharedCase {
	var file struct {
		Cases []sharedCase `json:"cases"`
	}
	check.OK(t, json.Unmarshal(check.Must(os.ReadFile("../../testdata/masking.json")), &file))
	check.Same(t, len(file.Cases) > 0, true)
	return file.Cases
}

func TestTheRulesThatTheOverlayShares(t *testing.T) {
	for _, each := range sharedCases(t) {
		t.Run(each.Name, func(t *testing.T) {
			var variables []string
			for name, value := range each.Env {
				variables = append(variables, name+"="+value)
			}
			masker, want := New(variables), cmp.Or(each.Masked, each.Text)
			check.Same(t, masker.Text(each.Text), want)
			check.Same(t, masker.Text(want), want)
			windows := strings.NewReplacer("\n", "\r\n")
			check.Same(t, masker.Text(windows.Replace(each.Text+"\n")), windows.Replace(want+"\n"))
			check.Same(t, (*Masker)(nil).Text(each.Text), each.Text)
		})
	}
}

func TestAPrivateKeyIsMaskedAmongOtherText(t *testing.T) {
	key := strings.NewReplacer("FULL", strings.Repeat("bm90", 16), "LAST", "a2V5")
	masked := strings.NewReplacer("FULL", hidden, "LAST", hidden)
	for _, text := range []string{
		"web | -----BEGIN EC PRIVATE KEY-----\nweb | FULL\ndb  | took 5 ms\nweb | LAST\nweb | -----END EC PRIVATE KEY-----\nweb | done",
		"  '-----BEGIN PRIVATE KEY-----\\n' +\n  'FULL\\n' +\n  'LAST\\n' +\n  '-----END PRIVATE KEY-----'",
		"-----BEGIN PRIVATE KEY-----  \nFULL  \nLAST  \n-----END PRIVATE KEY-----",
		"-----BEGIN PGP PRIVATE KEY BLOCK-----\nVersion: 2\n\nFULL\n-----END PGP PRIVATE KEY BLOCK-----",
		"-----BEGIN CERTIFICATE-----\n" + strings.Repeat("Y2Vy", 16) + "\n-----END CERTIFICATE-----",
	} {
		check.Same(t, New(nil).Text(key.Replace(text)), masked.Replace(text))
	}
}

// FuzzText holds that masking keeps a text's lines and its encoding, and that a known secret never gets through.
func FuzzText(f *testing.F) {
	for _, each := range sharedCases(f) {
		f.Add(each.Text, "")
	}
	const secret = "plum-otter-4417"
	masker := New([]string{"API_KEY=" + secret})
	f.Fuzz(func(t *testing.T, before, after string) {
		text := before + secret + after
		masked := masker.Text(text)
		check.Same(t, strings.Contains(masked, secret), false)
		check.Same(t, strings.Count(masked, "\n"), strings.Count(text, "\n"))
		check.Same(t, utf8.ValidString(masked) || !utf8.ValidString(text), true)
	})
}

func TestWhereAValueBeginsAndEnds(t *testing.T) {
	for text, want := range map[string]string{
		`"cloning\nghp_` + strings.Repeat("a1B2c3", 6) + `\tdone"`: `"cloning\n•••\tdone"`,
		"DB_PASSWORD=te&a,4;two PORT=1":                            "DB_PASSWORD=••• PORT=1",
		"user=ann&password=hunter22&next=/":                        "user=ann&password=•••&next=/",
		"/cart?access_token=abc&verbose":                           "/cart?access_token=•••&verbose",
		`Invalid password: "must be 8 characters"`:                 `Invalid password: "must be 8 characters"`,
		strings.Repeat("token:", 100000):                           "token:•••:",
		"def connect(self, password=None):":                        "def connect(self, password=None):",
	} {
		check.Same(t, New(nil).Line(text), want)
	}
}
