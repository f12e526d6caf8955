# From the root of a checkout: docker build -f deploy/Dockerfile -t boardpool:0.2.0 .

FROM eclipse-temurin:21-jdk-noble AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 sh ./mvnw -B -q -Dquick -Dmaven.test.skip=true package

FROM eclipse-temurin:21-jre-noble
COPY --from=build --chmod=755 /src/boardpool /src/worker/target/boardpool.jar /opt/boardpool/
# The launcher is for commands in a running container, such as boardpool status.
RUN ln -s /opt/boardpool/boardpool /usr/local/bin/boardpool \
    && install -d -o 10001 -g 10001 -m 700 /var/lib/boardpool

# A number, because Kubernetes cannot tell that a name is not root. Only /tmp and the state directory are written to.
USER 10001:10001
ENV BOARDPOOL_LISTEN=0.0.0.0:8080
ENV BOARDPOOL_STATE_DIR=/var/lib/boardpool
EXPOSE 8080

# No shell, so that SIGTERM reaches Java. The heap gets half of the memory limit: Netty's buffers, the threads and
# the classes lie outside it.
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=50", "-XX:MaxDirectMemorySize=192m", "-Xss512k", \
    "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:+ExitOnOutOfMemoryError", \
    "-jar", "/opt/boardpool/boardpool.jar"]
CMD ["run"]
