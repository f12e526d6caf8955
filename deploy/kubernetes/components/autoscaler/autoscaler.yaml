apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: boardpool
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: boardpool}
  minReplicas: 3
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: AverageValue, averageValue: 500m}
  behavior:
    # A starting JVM is busy for a moment, which is no reason to start another.
    scaleUp:
      stabilizationWindowSeconds: 120
