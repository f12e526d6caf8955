package io.boardpool.worker.search;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.dynatrace.hash4j.hashing.Hashing;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.LongPoint;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TieredMergePolicy;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.FieldDoc;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.store.ByteBuffersDirectory;

/**
 * A Lucene index of a board's titles and texts, on the heap. It starts no thread and holds no file, so it needs no
 * closing. It is not for several threads at once.
 */
final class WordIndex {
    private static final String KEY = "key";
    private static final int TITLE_WEIGHT = 3;
    private static final int EDITS_BETWEEN_REPORTS = 200;

    /** An estimate for an entry of {@link #entries}, and for what an open writer and reader hold. */
    private static final int BYTES_PER_ITEM = 64;

    private static final int BYTES_WHEN_EMPTY = 128 << 10;
    private static final FieldType STEMS = stemsWithCounts();

    /** The key is the same at every worker, and so is the order of equal scores. */
    private static final Sort BEST_FIRST = new Sort(SortField.FIELD_SCORE, new SortField(KEY, SortField.Type.LONG));

    private final ByteBuffersDirectory files = new ByteBuffersDirectory();
    private final IndexWriter writer;
    private final LongConsumer sizeListener;
    private final Map<ItemKind, List<Entry>> indexed = new EnumMap<>(ItemKind.class);
    private final Map<Long, Entry> entries = new HashMap<>();
    private DirectoryReader reader;
    private int edits;

    /** {@code sizeListener} hears how many bytes the index takes, as it grows. If it throws, the index is of no further use. */
    WordIndex(LongConsumer sizeListener) throws IOException {
        this.sizeListener = sizeListener;
        writer = new IndexWriter(
                files,
                new IndexWriterConfig(Words.ALL)
                        .setRAMBufferSizeMB(4)
                        .setUseCompoundFile(false)
                        .setMergePolicy(new TieredMergePolicy().setMaxMergedSegmentMB(16))
                        .setMergeScheduler(new SerialMergeScheduler()));
        reader = DirectoryReader.open(writer);
    }

    /** Indexes what these collections have gained or lost since the last call. */
    void update(BoardSnapshot board, Set<ItemKind> kinds) throws IOException {
        for (ItemKind kind : kinds) {
            List<Entry> now = board.newestFirst(kind);
            applyDifference(requireNonNullElse(indexed.put(kind, now), List.of()), now);
        }
        DirectoryReader newer = DirectoryReader.openIfChanged(reader, writer);
        if (newer != null) {
            reader.close();
            reader = newer;
            reportSize();
        }
    }

    /** The wanted items that have any of the words, the best first. */
    List<Entry> best(String words, Predicate<Entry> wanted, int most) throws IOException {
        BooleanQuery.Builder anyWord = new BooleanQuery.Builder();
        Words.ofQuery(words)
                .forEach(stem -> anyWord.add(new TermQuery(new Term(Words.FIELD, stem)), BooleanClause.Occur.SHOULD));
        IndexSearcher searcher = new IndexSearcher(reader);
        searcher.setQueryCache(null);
        for (long count = 2L * most; ; count *= 16) {
            ScoreDoc[] hits =
                    searcher.search(anyWord.build(), (int) Math.min(count, entries.size() + 1), BEST_FIRST).scoreDocs;
            List<Entry> found = Stream.of(hits)
                    .map(hit -> requireNonNull(entries.get((Long) ((FieldDoc) hit).fields[1])))
                    .filter(wanted)
                    .limit(most)
                    .toList();
            if (found.size() == most || hits.length < count) {
                return found;
            }
        }
    }

    /** Both lists are sorted, and share the entries that have not changed. */
    @SuppressWarnings("ReferenceEquality")
    private void applyDifference(List<Entry> before, List<Entry> now) throws IOException {
        int old = 0;
        int next = 0;
        while (before != now && (old < before.size() || next < now.size())) {
            if (old < before.size() && next < now.size() && before.get(old) == now.get(next)) {
                old++;
                next++;
            } else if (next == now.size()
                    || (old < before.size() && Entry.NEWEST_FIRST.compare(before.get(old), now.get(next)) <= 0)) {
                remove(before.get(old++));
            } else {
                add(now.get(next++));
            }
        }
    }

    private void add(Entry entry) throws IOException {
        long key = keyOf(entry);
        String text = (entry.item().title() + "\n").repeat(TITLE_WEIGHT)
                + entry.item().text();
        writer.addDocument(List.of(
                new LongPoint(KEY, key),
                new NumericDocValuesField(KEY, key),
                new Field(Words.FIELD, Words.respelled(text), STEMS)));
        entries.put(key, entry);
        if (++edits % EDITS_BETWEEN_REPORTS == 0) {
            reportSize();
        }
    }

    private void remove(Entry entry) throws IOException {
        long key = keyOf(entry);
        writer.deleteDocuments(LongPoint.newExactQuery(KEY, key));
        entries.remove(key);
    }

    private void reportSize() throws IOException {
        long bytes = BYTES_WHEN_EMPTY + writer.ramBytesUsed() + (long) BYTES_PER_ITEM * entries.size();
        for (String file : files.listAll()) {
            bytes += files.fileLength(file);
        }
        sizeListener.accept(bytes);
    }

    /** Of all that sets an entry apart in its sorted list. */
    private static long keyOf(Entry entry) {
        Item item = entry.item();
        return Hashing.komihash5_0()
                .hashStream()
                .putString(item.kind().collection())
                .putString(item.parent())
                .putString(item.id())
                .putString(entry.createdAt())
                .getAsLong();
    }

    private static FieldType stemsWithCounts() {
        FieldType type = new FieldType(TextField.TYPE_NOT_STORED);
        type.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
        type.freeze();
        return type;
    }
}
