package load

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	k8sjson "encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-json-experiment/json"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// timeout is how long the API server waits for a webhook by default.
	timeout = 10 * time.Second
	// maxPatches bounds what a client remembers of a webhook whose patches all differ.
	maxPatches = 1000
)

// client speaks HTTP/1.1 on its own connection. An http.Transport would cost more than the fastest webhooks do.
type client struct {
	*Target
	reviews *reviews
	// patches are those that have been applied and found right.
	patches map[string]bool

	conn           net.Conn
	reader         *bufio.Reader
	request, reply bytes.Buffer
}

// send sends the next review and checks the reply. It returns how long the reply took to come.
func (c *client) send(ctx context.Context) (time.Duration, error) {
	uid := c.reviews.next()
	c.request.Reset()
	fmt.Fprintf(&c.request, "POST %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: kube-apiserver-admission\r\n"+
		"Content-Length: %d\r\nContent-Type: application/json\r\n"+
		"Accept: application/json, */*\r\nAccept-Encoding: identity\r\n\r\n",
		c.url.RequestURI(), c.url.Host, len(c.reviews.body))
	c.request.Write(c.reviews.body)

	start := time.Now()
	err := c.exchange(ctx)
	took := time.Since(start)
	if err == nil {
		err = c.checkReply(uid)
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", c.url.Redacted(), err)
	}
	return took, nil
}

func (c *client) exchange(ctx context.Context) error {
	if err := c.connect(ctx); err != nil {
		return err
	}
	if err := c.conn.SetDeadline(time.Now().Add(timeout)); err != nil {
		return err
	}
	if _, err := c.conn.Write(c.request.Bytes()); err != nil {
		return err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	c.reply.Reset()
	_, err = c.reply.ReadFrom(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("%s: %.200q", response.Status, &c.reply)
	case response.Close:
		return c.close()
	}
	return nil
}

func (c *client) connect(ctx context.Context) (err error) {
	if c.conn != nil {
		return nil
	}
	dialer := &net.Dialer{Timeout: timeout}
	dial := dialer.DialContext
	if c.url.Scheme == "https" {
		dial = (&tls.Dialer{NetDialer: dialer, Config: c.tls}).DialContext
	}
	c.conn, err = dial(ctx, "tcp", net.JoinHostPort(c.url.Hostname(), cmp.Or(c.url.Port(), c.url.Scheme)))
	c.reader = bufio.NewReaderSize(c.conn, 16<<10)
	return err
}

func (c *client) close() error {
	conn := c.conn
	c.conn = nil
	if conn == nil {
		return nil
	}
	return conn.Close()
}

func (c *client) checkReply(uid string) error {
	var review struct {
		Response struct {
			UID     string        `json:"uid"`
			Allowed bool          `json:"allowed"`
			Status  metav1.Status `json:"status"`
			Patch   []byte        `json:"patch"`
		} `json:"response"`
	}
	err := json.Unmarshal(c.reply.Bytes(), &review)
	switch {
	case err != nil:
		return fmt.Errorf("decoding the reply: %w", err)
	case review.Response.UID != uid:
		return fmt.Errorf("the reply is to review %q, not %q", review.Response.UID, uid)
	case !review.Response.Allowed:
		return errors.New("the pod was refused: " + review.Response.Status.Message)
	case c.patches[string(review.Response.Patch)]:
		return nil
	}

	admitted, err := c.apply(review.Response.Patch)
	if err != nil {
		return fmt.Errorf("applying the patch: %w", err)
	}
	if len(c.patches) < maxPatches {
		c.patches[string(review.Response.Patch)] = true
	}
	return c.check(admitted)
}

func (c *client) apply(patch []byte) (*corev1.Pod, error) {
	var sent admissionv1.AdmissionReview
	if err := k8sjson.Unmarshal(c.reviews.body, &sent); err != nil {
		return nil, err
	}
	text := sent.Request.Object.Raw
	if len(patch) > 0 {
		operations, err := jsonpatch.DecodePatch(patch)
		if err != nil {
			return nil, err
		}
		text, err = operations.Apply(text)
		if err != nil {
			return nil, err
		}
	}
	pod := new(corev1.Pod)
	return pod, k8sjson.Unmarshal(text, pod)
}
