package media

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

const (
	loginPage = "<!DOCTYPE html><html><body>Please sign in</body></html>"
	pdf       = "%PDF-1.7\n1 0 obj\n<<>>\nendobj\n%%EOF\n"
	webM      = "\x1a\x45\xdf\xa3\x9f\x42\x82\x84webm\x42\x87\x81\x04"
	webP      = "RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"
	zipFile   = "PK\x03\x04\x14\x00\x00\x00"
	noFormat  = "\x07\x07\x07\x00\x09"
)

func isoMedia(brand string) string {
	return "\x00\x00\x00\x18ftyp" + brand + "\x00\x00\x00\x00mif1" + brand + strings.Repeat("\x00", 64)
}

func encoded(format string, pixels image.Image) string {
	var out strings.Builder
	switch format {
	case "jpeg":
		_ = jpeg.Encode(&out, pixels, nil)
	case "gif":
		_ = gif.Encode(&out, pixels, nil)
	default:
		_ = png.Encode(&out, pixels)
	}
	return out.String()
}

func small(format string) string { return encoded(format, image.NewGray(image.Rect(0, 0, 4, 4))) }

func pngChunk(name, data string) string {
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), name+data...)
	return string(binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:])))
}

func exif(o orientation) string {
	return exifPrefix + "MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(rune(o)) + "\x00\x00\x00\x00\x00\x00"
}

func withSegment(photo, app1 string) string {
	return photo[:2] + string(binary.BigEndian.AppendUint16([]byte{0xff, 0xe1}, uint16(len(app1)+2))) + app1 + photo[2:]
}

func store(ctx context.Context, files *fake.Store, content, name, declared string) (*File, error) {
	file := check.Must(Create(files, name, declared))
	check.Must(io.WriteString(file, content))
	return file, file.Commit(ctx)
}

func TestFileIsWhatItIsCalled(t *testing.T) {
	const docx = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
	for _, c := range []struct{ content, name, declared, want, note string }{
		{isoMedia("heic"), "shot.png", "image/png", ".heic image/heic", "sent as image/png"},
		{isoMedia("heic"), "photo.heic", "image/heif", ".heic image/heic", ""},
		{loginPage, "shot.png", "image/png", ".html text/html", "its content is text/html"},
		{loginPage, "SHOT.JPEG", "", ".html text/html", "sent as image/jpeg"},
		{loginPage, "report.pdf", "application/pdf", ".html text/html", "sent as application/pdf"},
		{"Not Found", "clip.mp4", "video/mp4", ".txt text/plain", "sent as video/mp4"},
		{"", "shot.png", "image/png", ".bin application/octet-stream", "is empty"},
		{noFormat, "shot.png", "", ".bin application/octet-stream", "sent as image/png"},
		{small("png"), "report.pdf", "application/pdf", ".png image/png", "its content is image/png"},
		{small("jpeg"), "shot.png", "image/png", ".jpg image/jpeg", ""},
		{small("jpeg") + strings.Repeat("\x00video", 9999), "motion.jpg", "", ".jpg image/jpeg", ""},
		{small("png")[:33] + pngChunk("acTL", "\x00\x00\x00\x01\x00\x00\x00\x00") + small("png")[33:], "a.apng", "image/apng", ".png image/png", ""},
		{pdf, "report", "", ".pdf application/pdf", ""},
		{pdf + strings.Repeat("2 0 obj\n", 999), "web.pdf", "", ".bin application/octet-stream", "cut off"},

		{"export const total = 8;\n", "cart.ts", "video/mp2t", ".ts text/plain", ""},
		{"G@\x00\x10\x00\x00\xb0", "clip.ts", "video/mp2t", ".m2ts video/mp2t", ""},
		{"a,b\n1,2\n", "sales.csv", "application/vnd.ms-excel", ".csv text/csv", ""},
		{"\xff\xfea\x00,\x00b\x00", "sales.csv", "application/vnd.ms-excel", ".csv text/csv", ""},
		{"BMI,age\n22,40\n", "health.csv", "", ".csv text/csv", ""},
		{`if (head == "%PDF-") open()`, "sniff.js", "", ".js text/javascript", ""},
		{"echo hi", "run.bat", "", ".txt text/plain", ""},
		{"", "empty.log", "", ".log text/plain", ""},
		{"{}", "", "application/x-findings+json", ".txt application/x-findings+json", ""},

		{isoMedia("M4A "), "note.m4a", "audio/x-m4a", ".m4a audio/x-m4a", ""},
		{isoMedia("iso5"), "voice.webm", "audio/webm", ".m4a audio/mp4", ""},
		{webM, "", "audio/webm;codecs=opus", ".webm audio/webm", ""},
		{webM, "blob", "application/x-www-form-urlencoded", ".webm video/webm", ""},
		{zipFile, "plan.docx", docx, ".docx " + docx, ""},
		{zipFile, "trace", "application/x-trace", ".zip application/x-trace", ""},
		{noFormat, "", "", ".bin application/octet-stream", ""},
	} {
		t.Run(c.name+" "+c.declared, func(t *testing.T) {
			files := &fake.Store{}
			file := check.Must(store(t.Context(), files, c.content, c.name, c.declared))
			check.Same(t, strings.TrimPrefix(file.Path, "/attachments/1")+" "+file.Type, c.want)
			check.Same(t, file.Note == "", c.note == "")
			check.Mentions(t, file.Note, c.note)
			check.Same(t, string(files.Files()[file.Path]), c.content)
		})
	}
}

func TestImageThatIsCutAnywhereIsNotOfferedAsOne(t *testing.T) {
	thumbnail := withSegment(small("jpeg"), exif(1)+small("jpeg"))
	// A GIF's last byte, and a WebP's, carry nothing.
	for _, whole := range []string{small("png"), thumbnail, strings.TrimSuffix(small("gif"), ";"), webP[:len(webP)-1]} {
		check.Same(t, isImage(check.Must(store(t.Context(), &fake.Store{}, whole+";", "", "")).Type), true)
		for size := range len(whole) {
			file := check.Must(store(t.Context(), &fake.Store{}, whole[:size], "", "image/png"))
			if isImage(file.Type) || file.Note == "" {
				t.Fatalf("%q is %s, with the note %q", whole[:size], file.Type, file.Note)
			}
		}
		_, err := FitImage(t.Context(), domain.Content{Data: []byte(whole[:len(whole)-1])})
		check.Mentions(t, err, "cut off")
	}
}

func TestImageEndsAnywhereBeforeAppendedData(t *testing.T) {
	for mediaType, whole := range map[string]string{"image/png": small("png"), "image/jpeg": small("jpeg")} {
		padded := strings.NewReader(whole + strings.Repeat("x", 9000))
		for size := int64(len(whole)); size <= padded.Size(); size++ {
			if _, err := readLayout(mediaType, io.NewSectionReader(padded, 0, size)); err != nil {
				t.Fatalf("%s of %d bytes: %v", mediaType, size, err)
			}
		}
	}
}

func TestScaledCopyIsUpright(t *testing.T) {
	lying := image.NewGray(image.Rect(0, 0, 8160, 32))
	draw.Draw(lying, image.Rect(0, 0, 4080, 16), image.White, image.Point{}, draw.Src)
	photo, shot := encoded("jpeg", lying), encoded("png", lying)
	// Where the white corner, top left as stored, must show.
	for o, want := range map[orientation]string{
		1: "8000×31 top left", 2: "8000×31 top right", 3: "8000×31 bottom right", 4: "8000×31 bottom left",
		5: "31×8000 top left", 6: "31×8000 top right", 7: "31×8000 bottom right", 8: "31×8000 bottom left",
	} {
		for _, original := range []string{withSegment(photo, exif(o)), shot[:33] + pngChunk("eXIf", exif(o)[len(exifPrefix):]) + shot[33:]} {
			upright, _, err := image.Decode(bytes.NewReader(check.Must(FitImage(t.Context(), domain.Content{Data: []byte(original)})).Data))
			check.OK(t, err)
			size := upright.Bounds().Size()
			got := fmt.Sprintf("%d×%d", size.X, size.Y)
			for corner, at := range map[string]image.Point{"top left": {}, "top right": {size.X - 1, 0}, "bottom left": {0, size.Y - 1}, "bottom right": {size.X - 1, size.Y - 1}} {
				if color.GrayModel.Convert(upright.At(at.X, at.Y)).(color.Gray).Y > 128 {
					got += " " + corner
				}
			}
			check.Same(t, got, want)
		}
	}
}

func TestImageIsJudgedByTheMemoryThatItWouldTake(t *testing.T) {
	pngOf := func(width, height uint32, depthToInterlace, before string) string {
		size := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, width), height)
		return small("png")[:8] + pngChunk("IHDR", string(size)+depthToInterlace) + before + pngChunk("IDAT", "") + pngChunk("IEND", "")
	}
	jpegOf := func(frameMarker string) string { // 12,000×9,000, with the colour at half that
		return "\xff\xd8\xff" + frameMarker + "\x00\x11\x08\x23\x28\x2e\xe0\x03\x01\x22\x00\x02\x11\x01\x03\x11\x01\xff\xda\x00\x02\xff\xd9"
	}
	const grey16, interlacedGrey16, colour = "\x10\x00\x00\x00\x00", "\x10\x00\x00\x00\x01", "\x08\x06\x00\x00\x00"
	for _, c := range []struct{ content, refusal string }{
		{pngOf(11300, 11300, grey16, ""), ""},
		{pngOf(11300, 11300, interlacedGrey16, ""), ""},
		{pngOf(11300, 11300, grey16, pngChunk("tRNS", "\x00\x00")), "67 megapixels"},
		{pngOf(11300, 11300, interlacedGrey16, pngChunk("tRNS", "\x00\x00")), "34 megapixels"},
		{pngOf(11300, 11300, colour, ""), ""},
		{pngOf(11400, 11300, colour, ""), "128 megapixels"},
		{pngOf(127e6, 1, colour, ""), "45 megapixels"},
		{jpegOf("\xc0"), ""},
		{jpegOf("\xc2"), "72 megapixels"},
	} {
		p, err := openPicture(imageType([]byte(c.content)), io.NewSectionReader(strings.NewReader(c.content), 0, int64(len(c.content))))
		check.Same(t, []bool{p.oversized, err != nil, errors.Is(err, domain.ErrLimit)}, []bool{true, c.refusal != "", c.refusal != ""})
		check.Mentions(t, err, c.refusal)
	}
}

func TestAbandonedImageLeavesTheQueue(t *testing.T) {
	check.OK(t, scaleSlot.Acquire(t.Context(), 1)) // another image is being scaled
	defer scaleSlot.Release(1)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	files := &fake.Store{}
	_, err := store(ctx, files, encoded("png", image.NewGray(image.Rect(0, 0, 8001, 1))), "", "")
	check.Same(t, errors.Is(err, context.Canceled), true)
	check.Same(t, len(files.Files())+files.Unfinished(), 0)
}

// FuzzFile holds that only an image gets an image's name, and that no GIF that decodes is called damaged.
func FuzzFile(f *testing.F) {
	for _, content := range []string{small("png"), withSegment(small("jpeg"), exif(6)), small("gif"), webP, pdf, webM, loginPage} {
		f.Add(content, "shot.png", "image/png")
	}
	f.Fuzz(func(t *testing.T, content, name, declared string) {
		config, format, err := image.DecodeConfig(strings.NewReader(content))
		if err == nil && config.Width*config.Height > 1e6 {
			t.Skip("it would be slow to decode")
		}
		file, err := store(t.Context(), &fake.Store{}, content, name, declared)
		if err != nil {
			return
		}
		if stored := kindOfName(file.Path).mediaType; isImage(stored) && file.Original == "" {
			check.Same(t, imageType([]byte(content)), stored)
		}
		if format == "gif" && strings.Contains(file.Note, errDamaged.Error()) {
			_, err := gif.Decode(strings.NewReader(content))
			check.Same(t, err != nil, true)
		}
	})
}
