{{ include "inlay.podconfig" . }}
