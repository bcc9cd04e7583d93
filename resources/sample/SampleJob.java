package drey.sample;

import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.accumulators.LongMinimum;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Orders flow through three stateful steps. The middle one is slow, so it limits the job until it is rescaled.
 *
 * <p>Each order carries its number among its customer's orders, and each step keeps its own count per customer.
 * The job fails if the two ever differ, so it runs on only while all of its state is consistent. The last step
 * publishes accumulators that tell kept state from a fresh start.
 *
 * <p>The source uses only interfaces that Flink 1.18 to 2.2 share.
 */
public final class SampleJob {
    private SampleJob() {}

    /** An order. The payload fills network buffers quickly, which keeps checkpoints short under back pressure. */
    public static final class Order {
        public int customer;
        public long number;
        public byte[] payload;
    }

    public static void main(String[] arguments) throws Exception {
        Map<String, String> options = options(arguments);
        StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment();
        environment.setMaxParallelism(32);

        OrderSource source = new OrderSource(Double.parseDouble(options.get("--rate")));
        DataStream<Order> orders =
                environment.fromSource(source, WatermarkStrategy.noWatermarks(), "Orders").uid("orders");
        orders = step(orders, new Count(), "Count", "count");
        for (int stage = 1; stage <= Integer.parseInt(options.get("--extra-steps")); stage++) {
            orders = step(orders, new Count(), "Step " + stage, "step-" + stage);
        }
        orders = step(orders, new Score(Long.parseLong(options.get("--score-ms"))), "Score", "score");
        step(orders, new Audit(options.get("--crash-while")), "Audit", "audit");
        environment.execute(options.get("--name"));
    }

    private static Map<String, String> options(String[] arguments) {
        Map<String, String> options = new HashMap<>(Map.of(
                "--name", "Sample orders", "--rate", "150", "--score-ms", "10", "--extra-steps", "0",
                "--crash-while", ""));
        for (int i = 0; i < arguments.length; i += 2) {
            if (!options.containsKey(arguments[i]) || i + 1 == arguments.length) {
                throw new IllegalArgumentException("The sample job takes " + options.keySet()
                        + ", each with a value, and was given " + arguments[i]);
            }
            options.put(arguments[i], arguments[i + 1]);
        }
        return options;
    }

    private static DataStream<Order> step(DataStream<Order> input, Count function, String name, String uid) {
        return input.keyBy(order -> order.customer, Types.INT).map(function).name(name).uid(uid);
    }

    /** Counts each customer's orders, and fails when the count and the order's own number differ. */
    public static class Count extends RichMapFunction<Order, Order> implements CheckpointedFunction {
        private static final long serialVersionUID = 1L;
        private transient ValueState<Long> count;

        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            count = context.getKeyedStateStore().getState(new ValueStateDescriptor<>("count", Types.LONG));
        }

        @Override
        public void snapshotState(FunctionSnapshotContext context) {}

        @Override
        public Order map(Order order) throws Exception {
            long counted = count.value() == null ? 0 : count.value();
            if (counted != order.number) {
                throw new IllegalStateException("State is inconsistent: order " + order.number + " of customer "
                        + order.customer + " arrived after " + counted + " counted ones");
            }
            count.update(counted + 1);
            return order;
        }
    }

    /** The bottleneck. It sleeps, as if it called a remote service, so it is busy without using the CPU. */
    public static final class Score extends Count {
        private static final long serialVersionUID = 1L;
        private final long millis;

        Score(long millis) {
            this.millis = millis;
        }

        @Override
        public Order map(Order order) throws Exception {
            Thread.sleep(millis);
            return super.map(order);
        }
    }

    /** Publishes when the state was first created, and how many orders it held when these tasks started. */
    public static final class Audit extends Count {
        private static final long serialVersionUID = 1L;
        private final String crashFile;
        private final LongMinimum createdAt = new LongMinimum();
        private final LongCounter restored = new LongCounter();
        private final LongCounter counted = new LongCounter();
        private final Set<Integer> met = new HashSet<>();
        private transient ValueState<Long> firstOrderAt;

        Audit(String crashFile) {
            this.crashFile = crashFile;
        }

        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            super.initializeState(context);
            firstOrderAt = context.getKeyedStateStore().getState(new ValueStateDescriptor<>("first", Types.LONG));
            getRuntimeContext().addAccumulator("state-created-at", createdAt);
            getRuntimeContext().addAccumulator("orders-restored", restored);
            getRuntimeContext().addAccumulator("orders-counted", counted);
        }

        @Override
        public Order map(Order order) throws Exception {
            if (!crashFile.isEmpty() && Files.exists(Paths.get(crashFile))) {
                throw new IllegalStateException("Crashing on purpose while " + crashFile + " exists");
            }
            super.map(order);
            if (firstOrderAt.value() == null) {
                firstOrderAt.update(System.currentTimeMillis());
            }
            if (met.add(order.customer)) {
                createdAt.add(firstOrderAt.value());
                restored.add(order.number);
                counted.add(order.number);
            }
            counted.add(1L);
            return order;
        }
    }
}
