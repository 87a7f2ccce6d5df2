package plan

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	k8sjson "encoding/json"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// encode returns the JSON of one of this package's types, none of which can fail to encode.
func encode[T any](v *T) jsontext.Value {
	data, err := json.Marshal(v, lenient)
	if err != nil {
		panic(err)
	}
	return data
}

// encodeTo is encode into a buffer.
func encodeTo[T any](buffer *bytes.Buffer, v *T) {
	if err := json.MarshalWrite(buffer, v, lenient); err != nil {
		panic(err)
	}
}

// encodeAPI is encode for Kubernetes' types, whose tags are written for encoding/json.
func encodeAPI[T any](v *T) jsontext.Value {
	data, err := k8sjson.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// decode reads a field that Pod left as text. One that is absent or misshapen reads as empty:
// the API server refuses a misshapen pod whatever is planned for it.
func decode[T any](data jsontext.Value) (v T) {
	if len(data) > 0 {
		_ = json.Unmarshal(data, &v, lenient)
	}
	return v
}

// digest is short, because it only tells versions apart.
// A Secret's value goes into one only with the Secret's UID.
func digest(data []byte) string {
	sum := sha256.Sum256(data)
	var text [12]byte
	base64.RawURLEncoding.Encode(text[:], sum[:9])
	return string(text[:])
}
