package main

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// modelFile returns the path of a Whisper model in whisper.cpp's format. Unless it is
// a file already, it is converted from OpenAI's weights on Hugging Face, once.
func modelFile(name string) string {
	if strings.HasSuffix(name, ".bin") {
		return must(filepath.Abs(name))
	}
	path := filepath.Join(must(os.UserCacheDir()), "aiui-bench", "ggml-"+name+".bin")
	if _, err := os.Stat(path); err == nil {
		return path
	}
	if whole, precision, found := strings.Cut(name, "-"); found {
		check(exec.Command("whisper-quantize", modelFile(whole), path+".partial", precision).Run())
		check(os.Rename(path+".partial", path))
		return path
	}
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	file := must(os.Create(path + ".partial"))
	c := converter{repository: "openai/whisper-" + name, out: bufio.NewWriter(file)}
	c.writeSizes()
	c.writeFilters()
	c.writeVocabulary()
	c.writeTensors()
	check(c.out.Flush())
	check(file.Close())
	check(os.Rename(file.Name(), path))
	return path
}

// converter writes the parts of a model file, whose numbers are all little-endian.
type converter struct {
	repository string
	out        *bufio.Writer
}

func (c converter) open(file string) io.ReadCloser {
	url := fmt.Sprintf("%s/%s/resolve/main/%s", cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), c.repository, file)
	response, err := http.Get(url)
	check(err)
	if response.StatusCode != http.StatusOK {
		check(fmt.Errorf("%s: %s", url, response.Status))
	}
	return response.Body
}

func (c converter) decode(file string, into any) {
	body := c.open(file)
	defer body.Close()
	check(json.UnmarshalRead(body, into))
}

func (c converter) write(value any) { check(binary.Write(c.out, binary.LittleEndian, value)) }

func (c converter) writeInts(values ...int) {
	for _, value := range values {
		c.write(int32(value))
	}
}

func (c converter) writeSizes() {
	const magic, halfPrecision = 0x67676d6c, 1
	var config map[string]any
	c.decode("config.json", &config)
	c.writeInts(magic)
	for key := range strings.FieldsSeq(`vocab_size max_source_positions d_model encoder_attention_heads encoder_layers
		max_target_positions d_model decoder_attention_heads decoder_layers num_mel_bins`) {
		c.writeInts(int(config[key].(float64)))
	}
	c.writeInts(halfPrecision)
}

func (c converter) writeFilters() {
	var config struct {
		Filters [][]float32 `json:"mel_filters"`
	}
	c.decode("preprocessor_config.json", &config)
	c.writeInts(len(config.Filters), len(config.Filters[0]))
	c.write(slices.Concat(config.Filters...))
}

func (c converter) writeVocabulary() {
	// In vocab.json a byte that prints stands for itself, and the others are numbered from U+0100.
	var hidden []byte
	for b := range 256 {
		if b <= ' ' || 0x7f <= b && b <= 0xa0 || b == 0xad {
			hidden = append(hidden, byte(b))
		}
	}
	var ids map[string]int
	c.decode("vocab.json", &ids)
	c.writeInts(len(ids))
	for _, token := range slices.SortedFunc(maps.Keys(ids), func(a, b string) int { return ids[a] - ids[b] }) {
		var raw []byte
		for _, letter := range token {
			if letter >= 0x100 {
				letter = rune(hidden[letter-0x100])
			}
			raw = append(raw, byte(letter))
		}
		c.writeInts(len(raw))
		c.write(raw)
	}
}

// tensorNames turns the names that the transformers library uses into whisper.cpp's.
var tensorNames = strings.NewReplacer(
	"encoder.layer_norm", "encoder.ln_post", "decoder.layer_norm", "decoder.ln", "layers", "blocks",
	"embed_positions.weight", "positional_embedding", "embed_tokens", "token_embedding",
	"self_attn_layer_norm", "attn_ln", "encoder_attn_layer_norm", "cross_attn_ln", "final_layer_norm", "mlp_ln",
	"self_attn", "attn", "encoder_attn", "cross_attn", "fc1", "mlp.0", "fc2", "mlp.2",
	"q_proj", "query", "k_proj", "key", "v_proj", "value", "out_proj", "out", "model.", "",
)

// writeTensors reads a safetensors file: the length of a JSON index, the index, and the tensors with no gaps.
func (c converter) writeTensors() {
	body := c.open("model.safetensors")
	defer body.Close()
	var indexBytes int64
	check(binary.Read(body, binary.LittleEndian, &indexBytes))
	var index map[string]struct {
		Type    string `json:"dtype"`
		Shape   []int  `json:"shape"`
		Offsets [2]int `json:"data_offsets"`
	}
	check(json.Unmarshal(must(io.ReadAll(io.LimitReader(body, indexBytes))), &index))
	delete(index, "__metadata__")
	for _, name := range slices.SortedFunc(maps.Keys(index), func(a, b string) int { return index[a].Offsets[0] - index[b].Offsets[0] }) {
		tensor := index[name]
		if tensor.Type != "F32" {
			check(fmt.Errorf("%s is %s, and only F32 is converted", name, tensor.Type))
		}
		values := make([]float32, (tensor.Offsets[1]-tensor.Offsets[0])/4)
		check(binary.Read(body, binary.LittleEndian, values))
		c.writeTensor(tensorNames.Replace(name), tensor.Shape, values)
	}
}

func (c converter) writeTensor(name string, shape []int, values []float32) {
	var data any = values
	halfPrecision := 0
	if len(shape) > 1 && strings.HasSuffix(name, ".weight") {
		data, halfPrecision = halves(values), 1
	}
	if strings.Contains(name, ".conv") && len(shape) == 1 {
		shape = append(shape, 1)
	}
	slices.Reverse(shape)
	c.writeInts(len(shape), len(name), halfPrecision)
	c.writeInts(shape...)
	c.write([]byte(name))
	c.write(data)
}

// halves returns 16-bit floats. Whisper was trained in them, so nothing needs rounding.
func halves(values []float32) []uint16 {
	result := make([]uint16, len(values))
	for i, value := range values {
		bits := math.Float32bits(value * 0x1p-112) // moves the exponent's bias from 127 to 15
		result[i] = uint16(bits>>16&0x8000 | bits>>13&0x7fff)
	}
	return result
}
