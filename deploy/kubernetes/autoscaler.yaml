apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: atc-intent
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: atc-intent
  minReplicas: 2
  maxReplicas: 6
  metrics:
    # The router does its work for each transmission on the CPU, and this metric needs no adapter.
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 40
  behavior:
    # A pod is slow to come back, as it builds its plans.
    scaleDown:
      stabilizationWindowSeconds: 900
      policies:
        - type: Pods
          value: 1
          periodSeconds: 300
