import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A job whose main() misbehaves on request. Its arguments are its name, one of the words below, and anything else.
 * "echo" writes the arguments after the third to the file that the third names.
 */
public final class ProbeJob {
    private ProbeJob() {}

    public static void main(String[] arguments) throws Exception {
        String behaviour = arguments[1];
        if (behaviour.equals("echo")) {
            String[] rest = Arrays.copyOfRange(arguments, 3, arguments.length);
            Files.writeString(Paths.get(arguments[2]), String.join("\0", rest));
        }
        if (behaviour.equals("slow")) {
            Thread.sleep(6000);
        }
        if (behaviour.equals("throw-before")) {
            throw new IllegalStateException("Thrown before execute");
        }
        StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment();
        environment.fromSequence(0, Long.MAX_VALUE).map(number -> {
            Thread.sleep(100);
            return number;
        }).returns(Long.class);
        environment.execute(arguments[0]);
        if (behaviour.equals("throw-after")) {
            throw new IllegalStateException("Thrown after execute");
        }
    }
}
