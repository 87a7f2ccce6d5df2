package standin

import (
	"context"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/test/kube"
)

// defaultNode takes the pods that ask for no other.
const defaultNode = "default"

// Nodes runs the pods of a cluster.
type Nodes struct {
	cluster *kube.Cluster

	mu      sync.Mutex
	started []Pod
}

// Pod is a pod that has been started.
type Pod struct {
	*corev1.Pod
	// Files is the text of the Secrets that it mounts.
	Files string
}

// Start runs pods until ctx ends.
func Start(ctx context.Context, cluster *kube.Cluster) (*Nodes, error) {
	n := &Nodes{cluster: cluster}
	if err := n.Add(ctx, defaultNode, nil); err != nil {
		return nil, err
	}
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[cache.ObjectName]())
	context.AfterFunc(ctx, queue.ShutDown)
	pods := informers.NewSharedInformerFactory(cluster.Clientset, 0).Core().V1().Pods()
	enqueue := func(pod any) { queue.Add(cache.MetaObjectToName(pod.(*corev1.Pod))) }
	_, err := pods.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    enqueue,
		UpdateFunc: func(_, pod any) { enqueue(pod) },
	})
	go pods.Informer().RunWithContext(ctx)
	for range 4 {
		go func() {
			for name, ended := queue.Get(); !ended; name, ended = queue.Get() {
				pod, err := pods.Lister().Pods(name.Namespace).Get(name.Name)
				if err == nil && client.IgnoreNotFound(n.sync(ctx, pod.DeepCopy())) != nil {
					queue.AddRateLimited(name)
				}
				queue.Done(name)
			}
		}()
	}
	return n, err
}

// Add adds a node. It has no address, so the API server cannot be made to call it.
func (n *Nodes) Add(ctx context.Context, name string, labels map[string]string) error {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
	if err := n.cluster.Client.Create(ctx, node); err != nil {
		return err
	}
	node.Spec.Taints = nil
	return n.cluster.Client.Update(ctx, node)
}

// Started returns all the pods that have been started in a namespace, in order.
func (n *Nodes) Started(namespace string) []Pod {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(n.started), func(pod Pod) bool { return pod.Namespace != namespace })
}

func (n *Nodes) sync(ctx context.Context, pod *corev1.Pod) error {
	switch {
	case pod.DeletionTimestamp != nil:
		return n.cluster.Client.Delete(ctx, pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})
	case pod.Spec.NodeName == "":
		binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID}}
		binding.Target.Name = nodeFor(pod)
		return n.cluster.Clientset.CoreV1().Pods(pod.Namespace).Bind(ctx, binding, metav1.CreateOptions{})
	case pod.Status.Phase != corev1.PodPending:
		return nil
	}
	files, err := n.filesOf(ctx, pod)
	if err != nil {
		return err
	}
	pod.Status = statusOf(pod, files)
	n.mu.Lock()
	defer n.mu.Unlock()
	if err := n.cluster.Client.Status().Update(ctx, pod); err != nil {
		return err
	}
	n.started = append(n.started, Pod{pod, files})
	return nil
}

// nodeFor follows the affinity that the DaemonSet controller gives a pod.
func nodeFor(pod *corev1.Pod) string {
	if pod.Spec.Affinity == nil || pod.Spec.Affinity.NodeAffinity == nil {
		return defaultNode
	}
	required := pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	return required.NodeSelectorTerms[0].MatchFields[0].Values[0]
}

func (n *Nodes) filesOf(ctx context.Context, pod *corev1.Pod) (string, error) {
	var files strings.Builder
	for _, mount := range pod.Spec.Containers[0].VolumeMounts {
		i := slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		if source := pod.Spec.Volumes[i].Secret; source != nil {
			var secret corev1.Secret
			err := n.cluster.Client.Get(
				ctx,
				client.ObjectKey{Namespace: pod.Namespace, Name: source.SecretName},
				&secret,
			)
			if err != nil {
				return "", err
			}
			files.Write(secret.Data[mount.SubPath])
		}
	}
	return files.String(), nil
}

func statusOf(pod *corev1.Pod, files string) corev1.PodStatus {
	container := corev1.ContainerStatus{Name: pod.Spec.Containers[0].Name, Image: pod.Spec.Containers[0].Image}
	words := files + container.Image
	_, needed, needs := strings.Cut(container.Image, "needs-")
	phase := corev1.PodRunning
	switch runsOnce := pod.Spec.RestartPolicy != corev1.RestartPolicyAlways; {
	case runsOnce && strings.Contains(words, "invalid"):
		phase, container.State.Terminated = corev1.PodFailed, &corev1.ContainerStateTerminated{ExitCode: 1}
	case runsOnce:
		phase, container.State.Terminated = corev1.PodSucceeded, new(corev1.ContainerStateTerminated)
	case strings.Contains(words, "crash") || needs && !strings.Contains(files, needed):
		container.RestartCount = 2
		container.State.Waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}
		container.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error"}
	default:
		container.State.Running = &corev1.ContainerStateRunning{StartedAt: metav1.Now()}
		container.Ready = !strings.Contains(words, "hang")
	}
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	if container.Ready {
		ready.Status = corev1.ConditionTrue
	}
	return corev1.PodStatus{
		Phase: phase, QOSClass: pod.Status.QOSClass,
		Conditions: []corev1.PodCondition{ready}, ContainerStatuses: []corev1.ContainerStatus{container},
	}
}
