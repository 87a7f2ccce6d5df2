package configupdate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/streaming/pkg/httpstream"
)

// Containers reaches into running containers.
type Containers interface {
	// Exec runs a command. A nil error does not prove that it got all of stdin, or that stdout is whole.
	Exec(ctx context.Context, pod *corev1.Pod, container string, argv []string, stdin io.Reader, stdout io.Writer) error
	// Follow streams a log from about the time since. Each line starts with its RFC 3339 time and a space.
	Follow(ctx context.Context, pod *corev1.Pod, container string, since time.Time) (io.ReadCloser, error)
}

// kubelet reaches containers through the API server.
type kubelet struct {
	config *rest.Config
	kube   kubernetes.Interface
}

func (k kubelet) Exec(ctx context.Context, pod *corev1.Pod, container string, argv []string, stdin io.Reader, stdout io.Writer) error {
	url := k.kube.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{Container: container, Command: argv, Stdin: stdin != nil, Stdout: true, Stderr: true}, scheme.ParameterCodec).URL()
	websocket, err := remotecommand.NewWebSocketExecutor(k.config, http.MethodGet, url.String())
	if err != nil {
		return err
	}
	spdy, err := remotecommand.NewSPDYExecutor(k.config, http.MethodPost, url)
	if err != nil {
		return err
	}
	var refusal error
	executor, err := remotecommand.NewFallbackExecutor(websocket, spdy, func(err error) bool {
		if failure, ok := errors.AsType[*httpstream.UpgradeFailureError](err); ok && apierrors.IsForbidden(failure.Cause) {
			refusal = failure.Cause
		}
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	})
	if err != nil {
		return err
	}
	var stderr bytes.Buffer
	err = executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdin: stdin, Stdout: stdout, Stderr: &stderr})
	if ctx.Err() != nil {
		return context.Cause(ctx) // the streams may still be writing
	}
	// SPDY asks with another verb, so it may get through. If not, its error is mere text, and does not show as Forbidden.
	if refusal != nil && err != nil && strings.Contains(err.Error(), " is forbidden: ") {
		return refusal
	}
	if text := strings.TrimSpace(stderr.String()); err != nil && text != "" {
		return fmt.Errorf("%w: %s", err, text[strings.LastIndexByte(text, '\n')+1:])
	}
	return err
}

func (k kubelet) Follow(ctx context.Context, pod *corev1.Pod, container string, since time.Time) (io.ReadCloser, error) {
	return k.kube.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{
		Container: container, Follow: true, Timestamps: true, SinceTime: &metav1.Time{Time: since},
	}).Stream(ctx)
}
