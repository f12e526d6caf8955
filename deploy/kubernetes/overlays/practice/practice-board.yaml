apiVersion: apps/v1
kind: Deployment
metadata:
  name: practice-board
spec:
  # The board is in memory, so two pods would be two boards.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: practice-board
  template:
    metadata:
      labels:
        app.kubernetes.io/name: practice-board
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: practice-board
          image: boardpool:0.2.0
          args: [practice-board, "--listen=0.0.0.0:8700"]
          ports:
            - name: http
              containerPort: 8700
          # The one route that the board does not count.
          readinessProbe:
            httpGet: {path: /practice/stats, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: practice-board
spec:
  selector:
    app.kubernetes.io/name: practice-board
  ports:
    - {name: http, port: 8700, targetPort: http}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: practice-board
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: practice-board
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: boardpool
      ports:
        - port: http
