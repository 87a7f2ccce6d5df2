package agentapi_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/internal/agentapi"
)

// What version 1 stores. Every later release must read it.
const (
	recordV1 = `{"version":1,"applied":{"commit":"abc","ancestors":["def"],` +
		`"digest":"sha256:8019cea4e89ac53b66d4e5ff09e8e65064a3510177a8db42b9398f0ea0eef00e",` +
		`"tenants":1,"projects":2,"time":"2027-01-02T10:00:00Z"},` +
		`"pending":{"commit":"123","digest":"sha256:1","previous":"sha256:2"}}`
	fileV1 = "H4sIAAAAAAAAA9NVKEnNS8wrsVKozkvMTbVSSKzlAgDGTBsrFAAAAA=="
)

func TestVersion1Opens(t *testing.T) {
	record, err := agentapi.ParseRecord([]byte(recordV1))
	if err != nil || record.Applied.Projects != 2 || record.Applied.Ancestors[0] != "def" ||
		record.Pending.Previous != "sha256:2" {
		t.Fatalf("got %+v, %v", record, err)
	}
	packed, _ := base64.StdEncoding.DecodeString(fileV1)
	if content, err := record.Applied.Unpack(packed); string(content) != "- tenant: {name: a}\n" {
		t.Errorf("got %q, %v", content, err)
	}
	record.Applied.Digest = "sha256:0"
	if _, err := record.Applied.Unpack(packed); err == nil {
		t.Error("a file with another digest was accepted")
	}
}

func TestLaterVersionIsRefused(t *testing.T) {
	if _, err := agentapi.ParseRecord([]byte(`{"version":2}`)); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("got %v", err)
	}
}
