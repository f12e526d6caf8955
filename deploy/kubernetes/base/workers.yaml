apiVersion: apps/v1
kind: Deployment
metadata:
  name: boardpool
spec:
  replicas: 3
  minReadySeconds: 5
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: boardpool
  template:
    metadata:
      labels:
        app.kubernetes.io/name: boardpool
        boardpool/redis-client: "true"
    spec:
      automountServiceAccountToken: false
      # Service links would add BOARDPOOL_PORT=tcp://... and the like to the settings.
      enableServiceLinks: false
      # The preStop pause, the request timeout of 10 s, and 25 s for a slow Redis and the last callers.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: boardpool
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: boardpool
      containers:
        - name: worker
          image: boardpool:0.2.0
          args: [run]
          envFrom:
            - configMapRef:
                name: boardpool-settings
          env:
            - name: BOARDPOOL_WORKER_ID
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          ports:
            - name: http
              containerPort: 8080
          # Not /readyz: a worker that waits for Redis gains nothing from a restart.
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
            failureThreshold: 2
          lifecycle:
            # Goes on serving until every node has taken this pod out of the Service.
            preStop:
              sleep:
                seconds: 5
          # No CPU limit: a throttled leader renews its lease late.
          resources:
            requests: {cpu: 100m, memory: 384Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tokens, mountPath: /etc/boardpool, readOnly: true}
            # The whole directory: a file that is mounted by subPath never changes.
            - {name: config, mountPath: /etc/boardpool-config, readOnly: true}
            - {name: state, mountPath: /var/lib/boardpool}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tokens
          secret:
            secretName: boardpool-tokens
            defaultMode: 0440
        # One directory, so that boards.yaml can name a file of the Secret by its key.
        - name: config
          projected:
            defaultMode: 0440
            sources:
              - configMap: {name: boardpool-config}
              - secret: {name: boardpool-secrets, optional: true}
        - name: state
          emptyDir: {sizeLimit: 64Mi}
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: boardpool
spec:
  selector:
    app.kubernetes.io/name: boardpool
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: boardpool
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: boardpool
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: boardpool
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: boardpool
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: {}
          podSelector:
            matchLabels:
              boardpool/client: "true"
      ports:
        - port: http
