package mask

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/go-json-experiment/json/jsontext"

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
		Cases    []sharedCase `json:"cases"`
		Secrets  []string     `json:"secrets"`
		Evidence []string     `json:"evidence"`
	}
	check.OK(t, json.Unmarshal(check.Must(os.ReadFile("../../testdata/masking.json")), &file))
	check.Same(t, min(len(file.Cases), len(file.Secrets), len(file.Evidence)) > 0, true)
	for _, text := range append(file.Secrets, file.Evidence...) {
		plain := strings.NewReplacer("«", "", "»", "").Replace(text)
		file.Cases = append(file.Cases, sharedCase{Name: text, Text: plain, Masked: regexp.MustCompile("«.*?»").ReplaceAllString(text, hidden)})
	}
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
		"token=" + strings.Repeat("a1", 1000) + " sent":            "token=••• sent",
		"def connect(self, password=None):":                        "def connect(self, password=None):",
	} {
		check.Same(t, New(nil).Line(text), want)
	}
}

func TestJSONStaysJSONAndKeepsItsOtherBytes(t *testing.T) {
	masker := New([]string{"PAY_API_KEY=plum\"otter-4417"})
	for text, want := range map[string]string{
		`{"client_secret":"plumotter","amount":1.50e2}`:                   `{"client_secret":"•••","amount":1.50e2}`,
		"{\n  \"password\" :\n 12345678,\n  \"a\": \"\\u00e9\"\n}\n":      "{\n  \"password\" :\n \"•••\",\n  \"a\": \"\\u00e9\"\n}\n",
		`{"password":"tea \"for\" two\\","token":null}`:                   `{"password":"•••","token":null}`,
		`{"log":"a\nCookie: sid=1\nb","next":"postgres:\/\/u:pw@db"}`:     `{"log":"a\nCookie: •••\nb","next":"postgres://u:•••@db"}`,
		`{"env":[{"name":"DB_PASSWORD","value":"plumotter"}]}`:            `{"env":[{"name":"DB_PASSWORD","value":"•••"}]}`,
		`{"headers":[["Authorization","Bearer abcdef"],["Host","shop"]]}`: `{"headers":[["Authorization","Bearer •••"],["Host","shop"]]}`,
		`{"X-Api-Key":["plumotter"],"user":{"id":"plumotter"}}`:           `{"X-Api-Key":["•••"],"user":{"id":"plumotter"}}`,
		`{"a":"refused plum\"otter-4417"} {"token":"plumotter"}`:          `{"a":"refused •••"} {"token":"•••"}`,
		`{"password":"plumotter", oops`:                                   `{"password":"•••", oops`,
		`password=plumotter&user=ann`:                                     `password=•••&user=ann`,
	} {
		check.Same(t, string(masker.JSON([]byte(text))), want)
	}
}

// FuzzJSON holds that JSON stays JSON.
func FuzzJSON(f *testing.F) {
	for _, each := range sharedCases(f) {
		f.Add("password", each.Text)
	}
	f.Fuzz(func(t *testing.T, name, value string) {
		data, err := json.Marshal(map[string]any{name: value, "list": []string{name, value}})
		if err != nil {
			t.Skip("not UTF-8")
		}
		check.Same(t, jsontext.Value(New(nil).JSON(data)).IsValid(jsontext.AllowDuplicateNames(true)), true)
	})
}

func TestCountIsOfTheValuesThatWereMasked(t *testing.T) {
	const text = "old=••• token=q8Zr2LmV0s postgres://shop:tea4two@db"
	check.Same(t, Count(text, New(nil).Text(text)), 2)
}

func TestWhichFilesHoldCredentials(t *testing.T) {
	for file := range strings.FieldsSeq(`.env .env.local apps/web/.env.production prod.env .envrc .dev.vars .npmrc .pypirc .netrc .pgpass
		.git-credentials id_ed25519 keys/id_rsa deploy_ed25519 home/.ssh/work tls/server.key cert.pem store.p12 credentials.json .aws/credentials
		service-account.json client_secret_12.apps.json config/secrets.yml config/master.key .kube/config .docker/config.json terraform.tfstate prod.tfvars`) {
		check.Same(t, []any{file, IsCredentialFile(file)}, []any{file, true})
	}
	for file := range strings.FieldsSeq(`.env.example .env.sample example.env .env.local.template id_ed25519.pub .ssh/known_hosts src/env.ts vite-env.d.ts
		credentials.go secrets.py docs/secrets.md secrets.example.yml package.json config.json keyboard.tsx environment.yml`) {
		check.Same(t, []any{file, IsCredentialFile(file)}, []any{file, false})
	}
}

func TestVariablesAsPeopleWriteThem(t *testing.T) {
	text := "# A=comment\r\nexport B=\"tea \\\"for\\\" two\"\r\nwhat is this\n  C = 'a#b' # why\nD=plum#otter # why\nE=\nF=\"one\ntwo\"\nG=last"
	check.Same(t, Variables(text), []string{`B=tea "for" two`, "C=a#b", "D=plum#otter", "E=", "F=one\ntwo", "G=last"})
}

// BenchmarkRepeats shows that the time for each byte does not grow with a line that is all keywords.
func BenchmarkRepeats(b *testing.B) {
	for _, piece := range []string{"token:a(", "token=a ", "key:", "password=\"", "curl -u ", "://a:b@", " sk-a"} {
		for _, size := range []int{100e3, 1e6} {
			b.Run(fmt.Sprint(piece, " ", size), func(b *testing.B) {
				line := strings.Repeat(piece, size/len(piece))
				b.SetBytes(int64(len(line)))
				for b.Loop() {
					New(nil).Line(line)
				}
			})
		}
	}
}

func TestAnAddressLosesWhateverLooksLikeAKey(t *testing.T) {
	for text, want := range map[string]string{
		"http://localhost/r?t=Xk9fQ2mZp7Lw4TbV&page=2#state=0123456789abcdef0123456789abcdef": "http://localhost/r?t=•••&page=2#state=•••",
		"http://localhost/doc?docId=Xk9fQ2mZp7Lw4TbV&q=green-tea-from-2026-harvest":           "http://localhost/doc?docId=Xk9fQ2mZp7Lw4TbV&q=green-tea-from-2026-harvest",
	} {
		check.Same(t, Addresses().Line(text), want)
	}
}
