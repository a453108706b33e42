package mask

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

var (
	envFile = pattern(sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:\.env(?:[._-].*)?|.*\.env(?:\.(?:local|dev|development|prod|production|staging|test|bak))?|\.envrc|\.dev\.vars|\.flaskenv)$`)
	}))
	credentialFile = pattern(sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)/(?:[._]netrc|\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|my\.cnf|s3cfg|boto|dockercfg|vault-token|terraformrc|sentryclirc|secrets)` +
			`|id_(?:rsa|dsa|ecdsa|ed25519)[^/.]*|[^/]*_(?:rsa|ed25519|ecdsa)|ssh_host_\w+_key|\.ssh/[^/.]+|pgpass\.conf|kubeconfig[^/]*|\.kube/config|\.docker/config\.json` +
			`|\.?credentials|auth\.json|local\.settings\.json|[^/]*adminsdk[^/]*\.json` +
			`|(?:[^/]*[._-])?(?:credentials?|secrets?|client[_-]secret[^/]*|service[_-]?account(?:[_-]?key)?)(?:\.\w+)?\.(?:json|ya?ml|toml|ini|properties|csv)` +
			`|[^/]*\.(?:pem|key|p8|p12|pfx|jks|keystore|ppk|kdbx|tfvars|tfvars\.json|tfstate|tfstate\.backup))$`)
	}))
	exampleFile = pattern(sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:^|[._-])(?:example|sample|template|tmpl|dist|defaults|schema)(?:$|[._-])|\.(?:[cm]?[jt]sx?|py|go|rb|md)$|^known_hosts$|^config\.d$`)
	}))
	// A value in quotes may span lines. One with none ends before a comment.
	assignment = pattern(sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|(.*?)(?:[ \t]+#.*)?\s*$)`)
	}))
)

// IsEnvFile reports whether a file with that name sets a project's variables. An example of one does not.
func IsEnvFile(name string) bool { return envFile.matches(name) && !exampleFile.matches(name) }

// IsCredentialFile reports whether all of a file counts as secret. Its path has forward slashes.
func IsCredentialFile(file string) bool {
	name := path.Base(file)
	return IsEnvFile(name) || credentialFile.matches("/"+file) && !exampleFile.matches(name)
}

// Variables returns the variables that the text of a .env file sets, each as NAME=value. A line that it cannot
// read is skipped: the libraries for this format give up on the whole file, which would leave its secrets unknown.
func Variables(text string) (variables []string) {
	unescape := strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`)
	for _, match := range assignment().FindAllStringSubmatch(text, -1) {
		variables = append(variables, match[1]+"="+unescape.Replace(match[2])+match[3]+match[4])
	}
	return variables
}
