package proxy

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// widenPolicies lets the overlay run under each content security policy in the header of a page from host.
// It returns the nonce that the script tag needs, if any.
func widenPolicies(header http.Header, host string) (nonce string) {
	// A policy that only reports is widened too, or the overlay would fill the app's reports.
	for _, name := range []string{"Content-Security-Policy", "Content-Security-Policy-Report-Only"} {
		for i, value := range header[name] {
			policies := strings.Split(value, ",")
			for j, text := range policies {
				policies[j], nonce = widen(text, host, nonce)
			}
			header[name][i] = strings.Join(policies, ",")
		}
	}
	return nonce
}

// widenMeta does the same for the policy in a <meta> tag, which is given as it was written too.
func widenMeta(tag metaTag, written []byte, host, earlierNonce string) (widened []byte, nonce string) {
	content := &tag.attributes[tag.index("content")].Val
	given := *content
	*content, nonce = widen(given, host, earlierNonce)
	if *content == given {
		return written, nonce
	}
	quote := strings.NewReplacer("&", "&amp;", `"`, "&quot;")
	widened = []byte("<meta")
	for _, attribute := range tag.attributes {
		widened = fmt.Appendf(widened, ` %s="%s"`, attribute.Key, quote.Replace(attribute.Val))
	}
	return append(widened, '>'), nonce
}

func widen(text, host, earlierNonce string) (widened, nonce string) {
	ownFiles := host + ownPath
	directives := policy(strings.Split(text, ";"))
	nonce = directives.allowScript(ownFiles, earlierNonce)
	if !directives.has("connect-src", "'self'") {
		directives.allow("connect-src", ownFiles)
	}
	directives.allow("connect-src", "http://127.0.0.1:*", "ws://127.0.0.1:*")
	directives.allow("img-src", "data:", "blob:")
	return strings.Join(directives, ";"), nonce
}

// policy is a policy's directives, as they were written.
type policy []string

// allowScript allows the overlay's scripts. It returns the tag's nonce, which an earlier policy may have settled.
func (p *policy) allowScript(ownFiles, nonce string) string {
	name := "script-src"
	if p.index("script-src-elem") >= 0 {
		name = "script-src-elem"
	}
	sources, _ := p.sources(name)
	pages := slices.IndexFunc(sources, func(source string) bool { return strings.HasPrefix(strings.ToLower(source), "'nonce-") })
	switch {
	case pages >= 0:
		nonce = cmp.Or(nonce, strings.TrimSuffix(sources[pages][len("'nonce-"):], "'"))
	case p.has(name, "'strict-dynamic'"): // it sets addresses aside
		nonce = cmp.Or(nonce, rand.Text())
	case p.has(name, "'self'"):
		return nonce
	default: // a first nonce would switch 'unsafe-inline' off
		p.allow(name, ownFiles)
		return nonce
	}
	p.allow(name, "'nonce-"+nonce+"'")
	return nonce
}

// allow adds sources to a directive. A new directive starts from default-src's sources, which it takes the place of.
func (p *policy) allow(name string, wanted ...string) {
	sources, restricted := p.sources(name)
	missing := slices.DeleteFunc(wanted, func(source string) bool { return slices.Contains(sources, source) })
	if !restricted || len(missing) == 0 {
		return
	}
	sources = slices.DeleteFunc(sources, func(source string) bool { return strings.EqualFold(source, "'none'") })
	directive := strings.Join(slices.Concat([]string{name}, sources, missing), " ")
	at := p.index(name)
	if at < 0 {
		at = p.index("default-src") + 1
		*p = slices.Insert(*p, at, "")
	}
	if at > 0 {
		directive = " " + directive
	}
	(*p)[at] = directive
}

// sources returns what a directive allows, itself or through default-src, and whether either restricts anything.
func (p *policy) sources(name string) (sources []string, restricted bool) {
	for _, each := range []string{name, "default-src"} {
		if at := p.index(each); at >= 0 {
			return strings.Fields((*p)[at])[1:], true
		}
	}
	return nil, false
}

func (p *policy) has(name, keyword string) bool {
	sources, _ := p.sources(name)
	return slices.ContainsFunc(sources, func(source string) bool { return strings.EqualFold(source, keyword) })
}

// index finds the first directive of a name, which is the one that counts.
func (p *policy) index(name string) int {
	return slices.IndexFunc(*p, func(directive string) bool {
		words := strings.Fields(directive)
		return len(words) > 0 && strings.EqualFold(words[0], name)
	})
}
