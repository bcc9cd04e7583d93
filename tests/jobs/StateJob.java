import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.accumulators.LongMinimum;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/**
 * A job with keyed state, whose graph and configuration its arguments choose. It publishes the same accumulators as
 * the sample job.
 *
 * <pre>
 * --name NAME
 * --uid UID           of the stateful operator "Balance"; with "none", no operator has a uid
 * --shape WORD        "formatted" adds a stateless operator, "forward" a vertex behind a FORWARD edge, "branched"
 *                     a union with broken chains, and "sql" makes it a SQL job with a join
 * --set KEY=VALUE     main() sets this itself; for the job ID, "random" is a value too
 * --open-ms N         "Balance" takes this long to open
 * --die-ms N          and fails this long after that
 * --crash-while FILE  it fails while the file exists, and quotes its arguments
 * --jobs HOW          "apart" starts a second job from another environment, and "together" from the same
 * </pre>
 */
public final class StateJob {
    private StateJob() {}

    public static void main(String[] arguments) throws Exception {
        Map<String, String> options = new HashMap<>(Map.of("--name", "ledger", "--uid", "balance", "--shape", "",
                "--open-ms", "0", "--die-ms", "0", "--crash-while", "", "--jobs", "", "--password", ""));
        Configuration own = new Configuration();
        for (int i = 0; i < arguments.length; i += 2) {
            if (arguments[i].equals("--set")) {
                String[] pair = arguments[i + 1].split("=", 2);
                own.setString(pair[0], pair[1].equals("random") ? new JobID().toString() : pair[1]);
            } else if (options.replace(arguments[i], arguments[i + 1]) == null) {
                throw new IllegalArgumentException("The job takes no " + arguments[i]);
            }
        }
        if (options.get("--shape").equals("sql")) {
            own.setString("pipeline.name", options.get("--name"));
            runSql(own);
            return;
        }
        StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment(own);
        build(environment, options, Arrays.toString(arguments));
        environment.execute(options.get("--name"));
        if (!options.get("--jobs").isEmpty()) {
            if (options.get("--jobs").equals("apart")) {
                environment = StreamExecutionEnvironment.getExecutionEnvironment(own);
            }
            build(environment, options, "");
            environment.execute("second");
        }
    }

    private static void build(StreamExecutionEnvironment environment, Map<String, String> options, String quoted) {
        String uid = options.get("--uid");
        String shape = options.get("--shape");
        SingleOutputStreamOperator<Long> source = environment.fromSequence(0, Long.MAX_VALUE).name("Numbers");
        DataStream<Long> numbers = source.map(number -> {
            Thread.sleep(2);
            return number;
        }).returns(Types.LONG).name("Pace");
        if (shape.equals("branched")) {
            DataStream<Long> none = numbers.filter(number -> false).name("None").startNewChain();
            numbers = pass(none, "Left").union(pass(pass(numbers, "Right"), "Apart").slotSharingGroup("other"));
        }
        SingleOutputStreamOperator<Long> balance = numbers.keyBy(number -> number % 16, Types.LONG)
                .map(new Balance(options, quoted)).name("Balance");
        if (!uid.equals("none")) {
            source.uid("numbers");
            balance.uid(uid);
        }
        if (shape.equals("formatted") || shape.equals("branched")) {
            pass(balance, "Format");
        }
        if (shape.equals("forward")) {
            pass(balance, "Publish").uid("publish").disableChaining();
        }
    }

    private static SingleOutputStreamOperator<Long> pass(DataStream<Long> input, String name) {
        return input.map(number -> number).returns(Types.LONG).name(name);
    }

    private static void runSql(Configuration own) {
        TableEnvironment tables =
                TableEnvironment.create(EnvironmentSettings.newInstance().withConfiguration(own).build());
        for (String name : new String[] {"a", "b"}) {
            tables.executeSql("CREATE TABLE " + name + " (k TINYINT) WITH ('connector' = 'datagen', "
                    + "'rows-per-second' = '20')");
        }
        tables.executeSql("CREATE TABLE sink (k TINYINT, n BIGINT) WITH ('connector' = 'blackhole')");
        tables.executeSql("INSERT INTO sink SELECT a.k, COUNT(*) FROM a JOIN b ON a.k = b.k GROUP BY a.k");
    }

    public static final class Balance extends RichMapFunction<Long, Long> implements CheckpointedFunction {
        private static final long serialVersionUID = 1L;
        private final HashMap<String, String> options;
        private final String quoted;
        private final LongMinimum createdAt = new LongMinimum();
        private final LongCounter restored = new LongCounter();
        private final LongCounter counted = new LongCounter();
        private final Set<Long> met = new HashSet<>();
        private transient ValueState<Long> count;
        private transient ValueState<Long> first;
        private transient long openedAt;

        Balance(Map<String, String> options, String quoted) {
            this.options = new HashMap<>(options);
            this.quoted = quoted;
        }

        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            count = context.getKeyedStateStore().getState(new ValueStateDescriptor<>("count", Types.LONG));
            first = context.getKeyedStateStore().getState(new ValueStateDescriptor<>("first", Types.LONG));
            getRuntimeContext().addAccumulator("state-created-at", createdAt);
            getRuntimeContext().addAccumulator("orders-restored", restored);
            getRuntimeContext().addAccumulator("orders-counted", counted);
            Thread.sleep(Long.parseLong(options.get("--open-ms")));
            openedAt = System.currentTimeMillis();
        }

        @Override
        public void snapshotState(FunctionSnapshotContext context) {}

        @Override
        public Long map(Long number) throws Exception {
            long lifetime = Long.parseLong(options.get("--die-ms"));
            String flag = options.get("--crash-while");
            if (lifetime > 0 && System.currentTimeMillis() - openedAt > lifetime
                    || !flag.isEmpty() && Files.exists(Paths.get(flag))) {
                throw new IllegalStateException("Crashing on purpose with " + quoted + " as " + options.get("--password"));
            }
            long before = count.value() == null ? 0 : count.value();
            count.update(before + 1);
            if (first.value() == null) {
                first.update(System.currentTimeMillis());
            }
            if (met.add(number % 16)) {
                createdAt.add(first.value());
                restored.add(before);
                counted.add(before);
            }
            counted.add(1L);
            return number;
        }
    }
}
