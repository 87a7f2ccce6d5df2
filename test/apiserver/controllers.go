package apiserver

import (
	"context"
	"os/exec"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/test/programs"
)

// RunControllers starts Kubernetes' own controllers for workloads, disruption budgets, quotas and garbage.
// They run until stop is called.
func (s *Server) RunControllers(ctx context.Context) (stop func(), err error) {
	program, err := programs.Find(ctx, "kube-controller-manager")
	if err != nil {
		return nil, err
	}
	if program, err = programs.KillWithParent(program, s.Dir); err != nil {
		return nil, err
	}
	cmd := exec.Command(program, "--kubeconfig", s.Kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--kube-api-qps=500", "--kube-api-burst=1000",
		"--controllers=deployment,replicaset,statefulset,daemonset,job,disruption,resourcequota,garbagecollector")
	stop = func() {
		_ = cmd.Process.Kill() // It may have ended by itself.
		_ = cmd.Wait()         // It was killed.
	}
	return stop, cmd.Start()
}

// StartPod does the work of a Deployment's controllers and of the kubelet, where they do not run.
// It returns a new pod of the Deployment's first template, which is ready.
func (s *Server) StartPod(ctx context.Context, namespace, name string) (*corev1.Pod, error) {
	var deployment appsv1.Deployment
	key := client.ObjectKey{Namespace: namespace, Name: name}
	if err := s.Client.Get(ctx, key, &deployment); err != nil {
		return nil, err
	}
	template := deployment.Spec.Template
	set := &appsv1.ReplicaSet{Spec: appsv1.ReplicaSetSpec{Selector: deployment.Spec.Selector, Template: template}}
	set.Namespace, set.Name, set.OwnerReferences = namespace, name, controlledBy(&deployment, "Deployment")
	err := s.Client.Create(ctx, set)
	if apierrors.IsAlreadyExists(err) {
		err = s.Client.Get(ctx, key, set)
	}
	if err != nil {
		return nil, err
	}

	pod := &corev1.Pod{ObjectMeta: set.Spec.Template.ObjectMeta, Spec: set.Spec.Template.Spec}
	pod.Namespace, pod.GenerateName, pod.OwnerReferences = namespace, name+"-", controlledBy(set, "ReplicaSet")
	if err := s.Client.Create(ctx, pod); err != nil {
		return nil, err
	}
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	return pod, s.Client.Status().Update(ctx, pod)
}

func controlledBy(owner metav1.Object, kind string) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))}
}
