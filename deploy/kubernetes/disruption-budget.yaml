apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: atc-intent
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: atc-intent
