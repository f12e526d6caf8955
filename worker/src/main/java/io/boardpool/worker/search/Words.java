package io.boardpool.worker.search;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.text.Normalizer;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.LowerCaseFilter;
import org.apache.lucene.analysis.StopFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.WordlistLoader;
import org.apache.lucene.analysis.miscellaneous.ASCIIFoldingFilter;
import org.apache.lucene.analysis.ru.RussianAnalyzer;
import org.apache.lucene.analysis.snowball.SnowballFilter;
import org.apache.lucene.analysis.standard.StandardTokenizer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.search.IndexSearcher;
import org.tartarus.snowball.ext.EnglishStemmer;
import org.tartarus.snowball.ext.RussianStemmer;

/** Turns text into the stems of its English and Russian words. Words of other languages match as they are written. */
final class Words {
    static final String FIELD = "words";

    static final Analyzer ALL = analyzer(CharArraySet.EMPTY_SET);
    private static final Analyzer WITHOUT_COMMON = analyzer(commonWords());

    private Words() {}

    /** Gives each letter one spelling, and splits words such as {@code pom.xml}, which Lucene's tokenizer keeps whole. */
    static String respelled(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFKC)
                .replace("C++", "cplusplus ")
                .replace("c++", "cplusplus ")
                .replace("C#", "csharp")
                .replace("c#", "csharp")
                .replace('.', ' ')
                .replace('_', ' ')
                .replace(':', ' ')
                .replace('’', '\'')
                .replace('ё', 'е')
                .replace('Ё', 'Е');
    }

    /** The stems to look for. Words such as "the" count only in a query that has no others. */
    static Set<String> ofQuery(String query) {
        Set<String> telling = stems(WITHOUT_COMMON, query);
        return telling.isEmpty() ? stems(ALL, query) : telling;
    }

    private static Set<String> stems(Analyzer analyzer, String text) {
        Set<String> stems = new LinkedHashSet<>();
        try (TokenStream tokens = analyzer.tokenStream(FIELD, respelled(text))) {
            CharTermAttribute stem = tokens.addAttribute(CharTermAttribute.class);
            tokens.reset();
            while (tokens.incrementToken() && stems.size() < IndexSearcher.getMaxClauseCount()) {
                stems.add(stem.toString());
            }
            tokens.end();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return stems;
    }

    /** Each stemmer changes only the words of its own alphabet. */
    private static Analyzer analyzer(CharArraySet leftOut) {
        return new Analyzer() {

            @Override
            protected TokenStreamComponents createComponents(String field) {
                Tokenizer source = new StandardTokenizer();
                TokenStream words = new ASCIIFoldingFilter(new StopFilter(new LowerCaseFilter(source), leftOut));
                return new TokenStreamComponents(
                        source,
                        new SnowballFilter(new SnowballFilter(words, new EnglishStemmer()), new RussianStemmer()));
            }
        };
    }

    private static CharArraySet commonWords() {
        CharArraySet words = CharArraySet.copy(RussianAnalyzer.getDefaultStopSet());
        try (InputStream english = requireNonNull(SnowballFilter.class.getResourceAsStream("english_stop.txt"))) {
            words.addAll(WordlistLoader.getSnowballWordSet(english));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return words;
    }
}
