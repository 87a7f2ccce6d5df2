import java.io.FileInputStream;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Properties;

/** Prints a line for each file, as parseHex reads it. */
class Read {
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            Properties properties = new Properties();
            StringBuilder line = new StringBuilder();
            try (FileInputStream in = new FileInputStream(path)) {
                properties.load(in);
                properties.forEach((name, value) -> line.append(hex(name)).append('=').append(hex(value)).append(' '));
            } catch (IllegalArgumentException malformed) {
                line.append("rejected");
            }
            System.out.println(line);
        }
    }

    static String hex(Object text) {
        return HexFormat.of().formatHex(text.toString().getBytes(StandardCharsets.UTF_8));
    }
}
