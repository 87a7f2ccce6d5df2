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
	"k8s.io/client-go/util/exec"
	"k8s.io/streaming/pkg/httpstream"
)

// Containers reaches into running containers.
type Containers interface {
	// Exec runs a command. A nil error does not prove that it got all of in, or that out is whole.
	Exec(ctx context.Context, pod *corev1.Pod, container string, argv []string, in io.Reader, out io.Writer) error
	// Follow streams a log from about the time since. Each line starts with its RFC 3339 time and a space.
	Follow(ctx context.Context, pod *corev1.Pod, container string, since time.Time) (io.ReadCloser, error)
	// Log returns what the kubelet has of a running container's log.
	Log(ctx context.Context, pod *corev1.Pod, container string) (io.ReadCloser, error)
}

// kubelet reaches containers through the API server.
type kubelet struct {
	config *rest.Config
	kube   kubernetes.Interface
}

func (k kubelet) Exec(
	ctx context.Context, pod *corev1.Pod, container string, argv []string, stdin io.Reader, stdout io.Writer,
) error {
	options := &corev1.PodExecOptions{
		Container: container, Command: argv, Stdin: stdin != nil, Stdout: true, Stderr: true,
	}
	url := k.kube.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).
		SubResource("exec").VersionedParams(options, scheme.ParameterCodec).URL()
	websocket, err := remotecommand.NewWebSocketExecutor(k.config, http.MethodGet, url.String())
	if err != nil {
		return err
	}
	spdy, err := remotecommand.NewSPDYExecutor(k.config, http.MethodPost, url)
	if err != nil {
		return err
	}
	var forbidden error
	executor, err := remotecommand.NewFallbackExecutor(websocket, spdy, func(err error) bool {
		failure, ok := errors.AsType[*httpstream.UpgradeFailureError](err)
		if ok && apierrors.IsForbidden(failure.Cause) {
			forbidden = failure.Cause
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
	if err == nil {
		return nil
	}
	// SPDY asks with another verb, so it may get through where WebSocket was forbidden.
	// If it did not get as far as running the command, only WebSocket's error has a type that says why.
	_, exited := errors.AsType[exec.ExitError](err)
	if forbidden != nil && !exited {
		return forbidden
	}
	text := strings.TrimSpace(stderr.String())
	if text == "" {
		return err
	}
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	return fmt.Errorf("%w: %s", err, lastLine)
}

func (k kubelet) Follow(
	ctx context.Context, pod *corev1.Pod, container string, since time.Time,
) (io.ReadCloser, error) {
	return k.kube.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{
		Container: container, Follow: true, Timestamps: true, SinceTime: &metav1.Time{Time: since},
	}).Stream(ctx)
}

func (k kubelet) Log(ctx context.Context, pod *corev1.Pod, container string) (io.ReadCloser, error) {
	options := &corev1.PodLogOptions{Container: container}
	return k.kube.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).Stream(ctx)
}
