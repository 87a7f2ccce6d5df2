package webhook

import (
	"bytes"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type response struct {
	UID       jsontext.Value        `json:"uid"`
	Allowed   bool                  `json:"allowed"`
	Status    *metav1.Status        `json:"status,omitzero"`
	PatchType admissionv1.PatchType `json:"patchType,omitzero"`
	Patch     []byte                `json:"patch,omitzero"`
	Warnings  []string              `json:"warnings,omitzero"`
}

func reply(w http.ResponseWriter, uid jsontext.Value, v verdict) {
	review := struct {
		APIVersion string   `json:"apiVersion"`
		Kind       string   `json:"kind"`
		Response   response `json:"response"`
	}{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"}
	review.Response = response{UID: uid, Allowed: v.refusal == "", Warnings: fitWarnings(v.warnings)}
	switch {
	case v.refusal != "":
		review.Response.Status = &metav1.Status{
			Code:    http.StatusForbidden,
			Reason:  metav1.StatusReasonForbidden,
			Message: v.refusal,
		}
	case len(v.patch) > 0:
		review.Response.PatchType, review.Response.Patch = admissionv1.PatchTypeJSONPatch, v.patch
	}

	body := buffers.Get().(*bytes.Buffer)
	defer recycle(body)
	// A message may quote a file that is not UTF-8.
	if err := json.MarshalWrite(body, &review, jsontext.AllowInvalidUTF8(true)); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(body.Len()))
	_, _ = w.Write(body.Bytes()) // The API server has gone, and nobody is left to tell.
}
