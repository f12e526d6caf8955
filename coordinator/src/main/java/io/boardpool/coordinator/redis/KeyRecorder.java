package io.boardpool.coordinator.redis;

import io.lettuce.core.XReadArgs;
import io.lettuce.core.api.sync.RedisCommands;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** Records the key of each command of one call, because Redis's errors do not name it. */
final class KeyRecorder {
    private String lastKey = "";

    @SuppressWarnings("unchecked") // The proxy passes every call on to commands of this very type.
    RedisCommands<String, String> around(RedisCommands<String, String> commands) {
        InvocationHandler handler = (proxy, method, arguments) -> forward(commands, method, arguments);
        return (RedisCommands<String, String>) Proxy.newProxyInstance(
                RedisCommands.class.getClassLoader(), new Class<?>[] {RedisCommands.class}, handler);
    }

    /** Empty if the last command had none. */
    String lastKey() {
        return lastKey;
    }

    private @Nullable Object forward(Object commands, Method method, Object @Nullable [] arguments) throws Throwable {
        lastKey = firstKey(arguments);
        try {
            return method.invoke(commands, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    private static String firstKey(@Nullable Object argument) {
        if (argument instanceof Object[] several) {
            for (Object one : several) {
                String key = firstKey(one);
                if (!key.isEmpty()) {
                    return key;
                }
            }
        }
        Object name = argument instanceof XReadArgs.StreamOffset<?> stream ? stream.getName() : argument;
        return name instanceof String key ? key : "";
    }
}
