// Package media turns uploads into files that the model can read: it works out
// their types, scales oversized images, and defines the two media formats.
package media

import (
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"
)

const (
	sniffBytes  = 512
	unknownType = "application/octet-stream"
)

// imageTypes are the images that the model reads.
var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// typeExtension pairs a media type with a file extension.
type typeExtension struct{ mediaType, extension string }

// extensions is consulted before the system's table, which differs between
// machines and offers ".jfif" for a JPEG. Where types share an extension, a
// file with that extension gets the first of them.
var extensions = []typeExtension{
	{"image/png", ".png"}, {"image/jpeg", ".jpg"}, {"image/gif", ".gif"}, {"image/webp", ".webp"}, {"image/svg+xml", ".svg"},
	{"application/pdf", ".pdf"}, {"application/json", ".json"}, {"application/zip", ".zip"}, {"application/gzip", ".gz"},
	{"application/x-gzip", ".gz"}, {"application/xml", ".xml"}, {"text/xml", ".xml"}, {"text/plain", ".txt"},
	{"text/markdown", ".md"}, {"text/csv", ".csv"}, {"text/html", ".html"}, {"text/css", ".css"}, {"text/javascript", ".js"},
	{"video/webm", ".webm"}, {"video/mp4", ".mp4"}, {"video/quicktime", ".mov"}, {"video/x-matroska", ".mkv"},
	{"audio/webm", ".webm"}, {"audio/wav", ".wav"}, {"audio/wave", ".wav"}, {"audio/x-wav", ".wav"}, {"audio/mpeg", ".mp3"},
	{"audio/ogg", ".ogg"}, {"application/ogg", ".ogg"}, {"audio/mp4", ".m4a"}, {"audio/flac", ".flac"}, {unknownType, ".bin"},
}

// imageType returns the type of the image that begins with head, or "" if the model cannot read it as one.
func imageType(head []byte) string {
	if sniffed := http.DetectContentType(head); slices.Contains(imageTypes, sniffed) {
		return sniffed
	}
	return ""
}

// typeOf works out a file's media type. An image's bytes come first, since the model's API
// refuses an image under the wrong type. Then come the declared type, the name's extension,
// and last a guess from the bytes. An extension alone never makes a file an image.
func typeOf(declared, name string, head []byte) string {
	if image := imageType(head); image != "" {
		return image
	}
	if declared := bareType(declared); declared != "" && declared != unknownType {
		return declared
	}
	sniffed := bareType(http.DetectContentType(head))
	extension := strings.ToLower(path.Ext(name))
	i := slices.IndexFunc(extensions, func(e typeExtension) bool { return e.extension == extension })
	if i >= 0 && !slices.Contains(imageTypes, extensions[i].mediaType) {
		return extensions[i].mediaType
	}
	// Plain text skips the system's table, which mistakes source code: it may call a .ts file a video.
	if sniffed != "text/plain" && extension != "" {
		if named := bareType(mime.TypeByExtension(extension)); named != "" && !slices.Contains(imageTypes, named) {
			return named
		}
	}
	return sniffed
}

// bareType returns a media type in lower case without its parameters, or "" if it is not
// valid.
func bareType(mediaType string) string {
	bare, _, _ := strings.Cut(mediaType, ";")
	bare, _, err := mime.ParseMediaType(bare)
	if err != nil || !strings.Contains(bare, "/") || len(bare) > 255 {
		return ""
	}
	return bare
}

func extensionOf(mediaType string) string {
	i := slices.IndexFunc(extensions, func(e typeExtension) bool { return e.mediaType == mediaType })
	if i >= 0 {
		return extensions[i].extension
	}
	if known, _ := mime.ExtensionsByType(mediaType); len(known) > 0 {
		return known[0]
	}
	if strings.HasPrefix(mediaType, "text/") {
		return ".txt"
	}
	return ".bin"
}
